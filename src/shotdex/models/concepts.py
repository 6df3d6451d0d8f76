"""The general concepts: their names and kinds, their aliases, and scenes that show them."""

from functools import cache
from pathlib import Path

import numpy as np

from shotdex.inputs.names import Name, read_names
from shotdex.inputs.ontology import concept_key

_LIST = Path(__file__).with_name("concepts.txt")


@cache
def general_concepts() -> tuple[Name, ...]:
    """The list that we ship: the default concepts, and the yardstick for any other."""
    return tuple(read_names(_LIST))


def general_kinds() -> list[str]:
    """For each general concept, the heading that it stands under."""
    groups = (group.strip().splitlines() for group in _LIST.read_text("utf-8").split("# ")[1:])
    return [heading for heading, *names in groups for _ in names]


def general_number(name: str) -> int | None:
    """The place in the list of the concept that has this name, plural or alias."""
    return _numbers().get(concept_key(name))


@cache
def scenes() -> tuple[list[str], np.ndarray]:
    """Captions, and (captions, general concepts): 1 where it shows, and 0.5 where it may."""
    listed = read_names(_LIST.with_suffix(".scenes.txt"))
    shown = np.zeros((len(listed), len(general_concepts())), np.float32)
    for row, scene in zip(shown, listed, strict=True):
        for name in filter(None, scene.description.split(", ")):
            row[_numbers()[name.rstrip("?")]] = 0.5 if name.endswith("?") else 1
    return [scene.name for scene in listed], shown


@cache
def _numbers() -> dict[str, int]:
    names = {concept.name: number for number, concept in enumerate(general_concepts())}
    plurals = {
        name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s"): number
        for name, number in names.items()
    }
    aliases = {
        concept_key(alias): names[entry.name]
        for entry in read_names(_LIST.with_suffix(".aliases.txt"))
        for alias in entry.description.split(", ")
    }
    return plurals | aliases | names
