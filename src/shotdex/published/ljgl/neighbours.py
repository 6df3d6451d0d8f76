"""Labelled frames and each test frame's nearest among them, for the vote and for LJGL."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from shotdex.errors import UserError
from shotdex.indexes.arrays import in_blocks, unit
from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import concept_key
from shotdex.methods.keyframes import lbp_of
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.sources import code_of
from shotdex.methods.steps import step
from shotdex.models.image_text import Encoder
from shotdex.models.source import ModelSource
from shotdex.published.ljgl.regions import histograms_of, maps_of, vectors_of
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
from shotdex.tags.external_examples import describe_files
from shotdex.tags.footage import middle_rows
from shotdex.tags.labelling import (
    NEGATIVE,
    POSITIVE,
    SKIPPED,
    UNSTATED,
    labelled_concepts,
    labelled_items,
)
from shotdex.tags.method import TagRunSettings, load_labels
from shotdex.tags.training import labelled_paths, require_shots

# For `--method`: labels of the library, and labels of files outside it.
QUERY_SUPPLIES = ("labels", "outside")


class NearestSettings(TagRunSettings):
    features: Literal["lbp", "neural"] = "lbp"
    """What describes frames and regions: LBP histograms, or the image-text model."""
    neighbours: int = Field(default=50, ge=1)
    """How many training frames a test frame draws on."""


def plan_nearest(run: Run[Any], regions: Artifact | None = None) -> Artifact:
    """Its `examples` input holds the training frames, with their `regions` if those are given."""
    neural = run.parameters.features == "neural"
    frames = run.pictures if neural else lbp_of(run)
    training = gather_labelled_frames(
        train=run.train,
        labels=run.need("labels"),
        frames=frames,
        regions=regions,
        outside=run.supplied.get("outside"),
        model=run.model if neural else None,
    )
    return find_knn_dictionaries(
        part=run.part, frames=frames, examples=training, count=run.parameters.neighbours
    )


@step(".npz", name="labelled_frames", axes=("example",))
def gather_labelled_frames(
    job: Job,
    train: Input,
    labels: Input,
    frames: Input,
    regions: Input | None,
    outside: Input | None,
    model: Input | None,
) -> dict[str, np.ndarray]:
    """A row for each labelled item's middle keyframe, with `verdicts` on all the `concepts`."""
    part, inside = Part(train), load_labels(labels)
    others = load_labels(outside) if outside else []
    concepts = labelled_concepts(inside + others)
    stored = {"frames": frames} | ({"regions": regions} if regions else {})
    groups = [(part, inside, {name: part.features(source) for name, source in stored.items()})]
    if others:
        count = regions.artifact.inputs["maps"].settings["count"] if regions else 0
        files, arrays = _describe_external(others, part.decoded.artifact.settings, count, model)
        groups.append((files, others, arrays))

    blocks = []
    for source, rows, arrays in groups:
        labelled, middles = labelled_items(source, rows, concepts), middle_rows(source.item_of)
        chosen = middles[source.item_of[middles].searchsorted(labelled.items)]
        if len(chosen):
            ids = np.array([source.items[item].id for item in labelled.items])
            own = {name: array[chosen] for name, array in arrays.items()}
            blocks.append(own | {"verdicts": labelled.verdicts, "ids": ids})
    if not blocks:
        raise UserError("no label names a picture of the training part")
    joined = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return joined | {"concepts": np.array([concept_key(c.name) for c in concepts], str)}


@step(".npy", name="knn_dictionaries", axes=("pictured item", "neighbour"))
def find_knn_dictionaries(
    job: Job, part: Input, frames: Input, examples: Input, count: int
) -> np.ndarray:
    """(items with a keyframe, count) rows of `examples`, the nearest first."""
    items, known = Part(part), unit(examples.load()["frames"].astype(np.float32))
    count = min(count, len(known))

    def search(block: np.ndarray) -> np.ndarray:
        distances = -(block @ known.T)
        rows = np.sort(np.argpartition(distances, count - 1)[:, :count])
        order = np.argsort(np.take_along_axis(distances, rows, 1), kind="stable")
        return np.take_along_axis(rows, order, 1).astype(np.int32)

    if not items.keyframes:
        raise UserError("the part to tag has no pictures")
    return in_blocks(search, items.features(frames)[middle_rows(items.item_of)])


def annotations(examples: Input, concepts: Sequence[Name]) -> tuple[np.ndarray, np.ndarray]:
    """Two (examples, concepts) arrays of 0 or 1: positive, and annotated either way.

    For a concept without any negative label, a frame labelled with others stands in for one.
    """
    stored = examples.load()
    columns = {key: n for n, key in enumerate(stored["concepts"].tolist())}
    verdicts = np.pad(stored["verdicts"], ((0, 0), (0, 1)), constant_values=SKIPPED)
    verdicts = verdicts[:, [columns.get(concept_key(c.name), -1) for c in concepts]]
    positive, negative = verdicts == POSITIVE, verdicts == NEGATIVE
    annotated = positive | negative | ((verdicts == UNSTATED) & ~negative.any(axis=0))
    return positive.astype(np.float32), annotated.astype(np.float32)


def for_all_items(part: Part, scores: np.ndarray) -> np.ndarray:
    """From the rows of `nearest` to (items, concepts); an item without keyframes is not ranked."""
    spread = np.full((len(part.items), scores.shape[1]), -np.inf)
    spread[np.unique(part.item_of)] = scores
    return spread


def _describe_external(
    labels: list[Label], keyframes: Mapping[str, Any], count: int, model: Input | None
) -> tuple[Part, dict[str, np.ndarray]]:
    from shotdex.features.lbp import lbp_feature

    encoder = Encoder(ModelSource.read(model.path)) if model else None

    def describe(pictures: list[np.ndarray]) -> dict[str, np.ndarray]:
        frames = encoder.pictures(pictures) if encoder else [lbp_feature(rgb) for rgb in pictures]
        arrays = {"frames": np.array(frames)}
        if count:
            cut = (pictures, maps_of(pictures, count), count)
            arrays["regions"] = vectors_of(*cut, encoder) if encoder else histograms_of(*cut)
        return arrays

    recipe = (code_of(sys.modules[__name__]), count, encoder and encoder.folder.name)
    files, arrays = describe_files(labelled_paths(labels), keyframes, describe, recipe)
    require_shots(files, labels)
    return files, arrays
