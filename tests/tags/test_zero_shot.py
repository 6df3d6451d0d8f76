"""Zero-shot tags of packaged pictures with the real model, and the word lists behind them."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from media_makers import photo

from shotdex.inputs.names import Name, read_names
from shotdex.inputs.ontology import concept_key
from shotdex.library.settings import LibrarySettings
from shotdex.models import concepts
from shotdex.models.concepts import general_concepts, general_kinds, general_number, scenes
from shotdex.models.image_text import Encoder
from shotdex.models.source import resolve_model
from shotdex.tags import zero_shot

PHOTOS = ("chelsea", "astronaut", "rocket", "china", "coffee", "flower", "motorcycle_left")


@pytest.fixture(scope="module")
def log_odds():
    """From concepts to (photos, concepts)."""
    encoder = Encoder(resolve_model(LibrarySettings().pictures.model), 1)
    space, vectors = zero_shot.ConceptSpace(encoder), encoder.pictures(map(photo, PHOTOS))

    def scored(asked):
        detectors = space.detectors(asked)
        return detectors.strongest(detectors.log_odds(vectors))

    return scored


@pytest.mark.parametrize(
    ("concept", "showing"),
    [
        (Name("person"), {"astronaut"}),
        (Name("Люди"), {"astronaut"}),
        (Name("sky"), {"rocket", "china"}),
        (Name("Himmel"), {"rocket", "china"}),
        (Name("Sky", "Shots in which the sky can be seen."), {"rocket", "china"}),
        (Name("trees"), {"china"}),
        (Name("cat"), {"chelsea"}),
        (Name("animal"), {"chelsea"}),
        (Name("Motorrad"), {"motorcycle_left"}),
        (Name("咖啡"), {"coffee"}),
        (Name("plant"), {"flower"}),
        (Name("plant", "a factory or a power station"), set()),
        (Name("war"), set()),
        (Name("oak tree"), set()),
    ],
)
def test_a_concept_is_assigned_to_the_photos_that_show_it(log_odds, concept, showing):
    assert set(np.array(PHOTOS)[log_odds([concept])[:, 0] > 0]) == showing


def test_a_concept_scores_the_same_alone_as_among_all(log_odds):
    together = log_odds(general_concepts())
    for name in ("person", "vehicle", "cat", "war", "outdoors"):
        alone = log_odds([Name(name)])[:, 0]
        assert alone == pytest.approx(together[:, general_number(name)], abs=1e-4)
    assert (together[:, general_number("vehicle")] >= together[:, general_number("bus")]).all()
    assert (together > 0).sum(axis=1).max() <= 10


def test_the_word_lists_fit_together():
    assert len(general_kinds()) == len(general_concepts())
    assert zero_shot._THRESHOLDS.keys() <= set(general_kinds())
    assert all((scenes()[1][:, general_number(name)] == 1).any() for name in zero_shot._SHARES)
    listed = read_names(Path(concepts.__file__).with_name("concepts.aliases.txt"))
    names = [alias for entry in listed for alias in entry.description.split(", ")]
    names += [concept.name for concept in general_concepts()]
    assert [name for name, count in Counter(map(concept_key, names)).items() if count > 1] == []
