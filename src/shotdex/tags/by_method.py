"""Tag a library with a named run's method, for `--method`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from shotdex.errors import UserError
from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology
from shotdex.methods.direct import DirectRun
from shotdex.methods.part import Part
from shotdex.tags.labelling import labelled_concepts, without_positives
from shotdex.tags.method import concepts_as_json
from shotdex.tags.relations import NO_RELATIONS, consistent
from shotdex.tags.results import Tags
from shotdex.tags.training import place_labels


def tag_by_method(
    run: DirectRun,
    shots: Part,
    concepts: Sequence[Name],
    labels: Sequence[Label],
    train: Path | None,
    ontology: Ontology | None,
) -> Tags:
    """`shots` are the library's, as `Tagger.shots` lists them."""
    if not labels:
        raise UserError(f"{run.name} learns from examples, so it needs --labels")
    placed = place_labels(labels, shots, train)
    # A method knows the library's files by their videos' ids.
    videos = {path: shots.items[items[0]].video for path, items in shots.files.items()}
    supplied = {
        "labels": [asdict(replace(row, file=videos.get(row.file or ""))) for row in placed.inside],
        "outside": list(map(asdict, placed.external)),
    }
    run.parameters = run.parameters.model_copy(update={"depth": len(shots.items)})
    asked = concepts_as_json(concepts)
    with run.answer(asked, supplied) as answer:
        rankings = answer.load()
    scores = np.zeros((len(shots.items), len(concepts)))
    for column, query in enumerate(asked):
        for shot, score in rankings[query["id"]]:
            if shot in shots.numbers:
                scores[shots.numbers[shot], column] = score

    lacking = without_positives(concepts, labelled_concepts(labels))
    notes = [f"{lacking}: {run.name} scores it zero everywhere"] if lacking else []
    return Tags(concepts, shots, consistent(scores, concepts, ontology or NO_RELATIONS), notes)
