"""Write a copy detection run as TRECVID's CCD task took it, and the truth it was scored on."""

import csv
import io
from collections.abc import Mapping, Sequence

from shotdex.copies.method import Match
from shotdex.errors import UserError
from shotdex.evaluation.copy_scores import Query

_MACHINE = {"S": "system", "C": "cpu", "M": "memory"}


def ccd_run(
    name: str,
    profile: str,
    threshold: float,
    matches: Mapping[str, Sequence[Match]],
    machine: Mapping[str, object],
) -> str:
    """`matches` has every query. Times are written as 0, so that a run is the same anywhere."""
    if unknown := machine.keys() - _MACHINE.values():
        raise UserError(f"run {name}: xml.{min(unknown)} is none of {', '.join(_MACHINE.values())}")
    lines = [f"I {name}", f"P {profile.upper()}", f"V {threshold}"]
    for letter, key in _MACHINE.items():
        lines.append(" ".join([letter, *str(machine.get(key, "unstated")).split()]))
    lines += [f"T {query} 0" for query in matches]
    lines += [
        f"R {query} {'_'.join(m.file.split())} {m.start:.3f} {m.end:.3f} "
        f"{m.score} {m.query_start:.3f}"
        for query, results in matches.items()
        for m in sorted(results, key=lambda match: -match.score)
    ]
    return "\n".join(lines) + "\n"


def truth_table(queries: Sequence[Query]) -> str:
    """In the form that a collection's `copies.truth` takes."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(["query", "transformation", "file", "start", "end"])
    for query in queries:
        rows: Sequence[tuple] = query.sources or [("", "", "")]
        writer.writerows((query.id, query.transformation, *source) for source in rows)
    return text.getvalue()
