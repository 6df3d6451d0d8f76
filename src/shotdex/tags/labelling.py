"""Turn rows of labels into a verdict on each concept for each labelled item."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from shotdex.inputs.labels import Label
from shotdex.inputs.names import Name
from shotdex.inputs.ontology import Ontology, concept_key
from shotdex.methods.part import Part
from shotdex.tags.relations import NO_RELATIONS, Consequences

# Unstated: the item has labels, but none for this concept. Skipped: nobody could tell.
UNSTATED, POSITIVE, NEGATIVE, SKIPPED = range(4)


class Labelled(NamedTuple):
    """`items` are numbers within a part, in order; `verdicts` is (items, concepts)."""

    items: np.ndarray
    verdicts: np.ndarray


def items_named(part: Part, label: Label) -> list[int]:
    return part.locate(label.file, label.shot, label.start, label.end, label.where)


def labelled_items(
    part: Part, labels: Iterable[Label], concepts: Sequence[Name], ontology: Ontology = NO_RELATIONS
) -> Labelled:
    """Of items with a keyframe. Labels that disagree, or whose consequences do, take a vote."""
    said, pictured = defaultdict(set), set(part.item_of.tolist())
    for label in labels:
        for item in pictured.intersection(items_named(part, label)):
            said[item].add((concept_key(label.concept), label.judgment))
    items, consequences = sorted(said), Consequences(ontology)
    columns = defaultdict(list)
    for column, concept in enumerate(concepts):
        columns[concept_key(concept.name)].append(column)
    verdicts = np.full((len(items), len(concepts)), UNSTATED, np.int8)
    for row, item in enumerate(items):
        for key, votes in consequences.votes(said[item]).items():
            for column in columns.get(key, ()):
                verdicts[row, column] = POSITIVE if votes > 0 else NEGATIVE if votes else SKIPPED
    return Labelled(np.array(items, np.int64), verdicts)


def labelled_concepts(labels: Iterable[Label]) -> list[Name]:
    """The concepts that have a positive label, each as it is first written."""
    names: dict[str, Name] = {}
    for label in labels:
        if label.judgment == "positive":
            names.setdefault(concept_key(label.concept), Name(label.concept))
    return [names[key] for key in sorted(names)]


def without_positives(concepts: Sequence[Name], taught: Iterable[Name]) -> str:
    """A message that names the concepts that are not among the `taught`, if any."""
    known = {concept_key(concept.name) for concept in taught}
    names = [concept.name for concept in concepts if concept_key(concept.name) not in known]
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"no positive label for {', '.join(names[:20])}{more}" if names else ""
