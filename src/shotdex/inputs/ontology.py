"""Read relations between concepts: `Cat implies Animal`, `Night excludes Daytime`."""

import re
import unicodedata
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.text import content_lines, mistake, read_text

_GAPS = " \t\xa0,;|\"'"
_VERB = re.compile(rf"[{_GAPS}](implies|excludes)[{_GAPS}]", re.IGNORECASE | re.ASCII)
_HEADER = re.compile(r"[\t,;|][^\w\t,;|]*(relation|relationship|rule|type)\b", re.IGNORECASE)


class Ontology(NamedTuple):
    """By `concept_key`: all that a concept implies and excludes, directly or not."""

    implies: dict[str, list[str]]
    excludes: dict[str, list[str]]


def concept_key(name: str) -> str:
    """NIST writes `Daytime_Outdoor` for what a person calls `daytime outdoor`."""
    folded = unicodedata.normalize("NFKC", name).replace("_", " ").casefold()
    return " ".join(folded.rstrip(".").split())


def read_ontology(path: Path) -> Ontology:
    relations: list[tuple[str, str, str]] = []
    for line, text in content_lines(read_text(path)):
        pieces = _VERB.split(re.sub(r"^[-*•] ", "", text), maxsplit=1)
        names = [concept_key(piece.strip(_GAPS)) for piece in pieces[::2]]
        if len(names) == 2 and all(names):
            relations.append((names[0], pieces[1].lower(), names[1]))
        elif (relations and not _HEADER.search(text)) or re.search(r"(?i)\b(impl|exclu)", text):
            raise mistake(path, line, f"write 'A implies B' or 'A excludes B', not {text!r}")
    if not relations:
        raise UserError(f"{path} has no line such as 'A implies B' or 'A excludes B'")
    return close_relations(relations, str(path))


def close_relations(relations: list[tuple[str, str, str]], where: str = "ontology") -> Ontology:
    """Follow (concept, verb, concept) relations through; name a cycle or a contradiction."""
    parents: dict[str, list[str]] = {name: [] for a, _, b in relations for name in (a, b)}
    rivals = defaultdict(set)
    for first, verb, second in relations:
        if verb == "implies":
            parents[first].append(second)
        else:
            rivals[first].add(second)
            rivals[second].add(first)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise UserError(f"{where}: a cycle: {' implies '.join(error.args[1][::-1])}") from None

    above: dict[str, set[str]] = {}  # each with the concept itself
    below = defaultdict(set)
    for name in order:
        above[name] = {name}.union(*(above[parent] for parent in parents[name]))
        for general in sorted(above[name]):
            below[general].add(name)
            if clash := rivals[general] & above[name]:
                implied = " and ".join(sorted({general, min(clash)} - {name}))
                reason = f"{name} implies {implied}, but " if implied else ""
                raise UserError(
                    f"{where}: a contradiction: {reason}{general} excludes {min(clash)}"
                )
    return Ontology(
        {name: sorted(above[name] - {name}) for name in order},
        {
            name: sorted({n for g in above[name] for rival in rivals[g] for n in below[rival]})
            for name in order
        },
    )
