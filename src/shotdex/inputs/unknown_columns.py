"""Refuse a table that lacks an optional column only because its heading was not recognised.

Such a table would be read without a word, and mean something else: every row relevant, or every
file from its start to its end. Other unknown columns do no harm.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise

from shotdex.errors import UserError
from shotdex.inputs.tables import SPAN, VERDICT_HEADINGS, YES_OR_NO, Row, no_column
from shotdex.inputs.text import note_once
from shotdex.inputs.times import TIME_CODE, parse_seconds

_TIME_WORD = re.compile(
    r"\b(in|out|end|tc)\b|start|begin|stop|time ?(code|stamp)|^(time|frame|position)\b|offset"
    r"|^(secs?|seconds?|ms)$"
)
_MARK_IN = re.compile(r"(mark|tc)?[ _]?in[ _]?(point|tc)?", re.IGNORECASE)
_RANGE = re.compile(r"\d+:[\d:;.,]+ ?(-|\u2013|to) ?\d+:[\d:;.,]+")
_NO = {"", "0", "0.0", "-1", *(word for word, value in YES_OR_NO.items() if value < 1)}
_SHORT_WORD = re.compile(r"(?!train|test)\w{1,5}")
_VERDICT = re.compile("|".join([*_NO, *YES_OR_NO, "x", r"[0-5]([.,]\d+)?"]))


def check_times(rows: Sequence[Row]) -> None:
    """Times show in their heading, as a range, or as two neighbours that are in order."""
    if rows[0].cells.keys() & SPAN.keys():
        # An editor's bin gives a whole clip's start and end, and beside them the marked part.
        for heading in filter(_MARK_IN.fullmatch, rows[0].others):
            if _as_times(row.others[heading] for row in rows):
                both = f"either {rows[0].headings.get('start', 'start')!r} or {heading!r}"
                raise UserError(f"{rows[0].path}: the start may be {both}; remove one pair")
        return
    unknown = _unknown(rows)
    times = {heading: _as_times(cells) for heading, cells in unknown.items()}
    for heading, cells in unknown.items():
        words = " ".join(re.findall("[A-Z]*[a-z]+|[A-Z]+", heading)).lower()
        if (times[heading] and _TIME_WORD.search(words)) or any(map(_RANGE.fullmatch, cells)):
            raise _refusal(rows, "start or end", [heading])
    for (first, starts), (second, ends) in pairwise(times.items()):
        rises = len(starts) == len(ends) and starts != ends and all(map(float.__le__, starts, ends))
        if rises and not {"rank", "score", "width"} & {first.lower(), second.lower()}:
            raise _refusal(rows, "start or end", [first, second])


def check_verdicts(rows: Sequence[Row], column: str) -> None:
    """Verdicts show in their heading, or as grades and words of which some say no.

    In another language they are two short words. Of any other column, the user is told.
    """
    if column in rows[0].cells or not (unknown := _unknown(rows)):
        return
    for heading, cells in unknown.items():
        words = {cell.lower() for cell in cells}
        has_verdicts = any(words) and words & _NO and all(map(_VERDICT.fullmatch, words))
        is_binary = len(words) == 2 < len(cells) and all(map(_SHORT_WORD.fullmatch, words))
        if (
            has_verdicts
            or is_binary
            or get_close_matches(heading.lower(), VERDICT_HEADINGS, cutoff=0.7)
        ):
            raise _refusal(rows, column, [heading])
    note_once(f"{rows[0].path}: {no_column(column, unknown)}, so every row counts as a yes")


def check_spelling(rows: Sequence[Row], *columns: str) -> None:
    for heading in rows[0].others:
        absent = [column for column in columns if column not in rows[0].cells]
        if near := get_close_matches(heading.lower(), absent, cutoff=0.8):
            raise _refusal(rows, near[0], [heading])


def _unknown(rows: Sequence[Row]) -> dict[str, list[str]]:
    return {heading: [row.others[heading] for row in rows] for heading in rows[0].others}


def _as_times(cells: Iterable[str]) -> list[float]:
    """Empty, unless all the filled cells are times. A time code counts without its frames."""
    try:
        return [parse_seconds(c[:8] if TIME_CODE.fullmatch(c) else c) for c in cells if c]
    except ValueError:
        return []


def _refusal(rows: Sequence[Row], column: str, headings: list[str]) -> UserError:
    advice = "rename what is meant so, and remove what is not"
    return UserError(f"{rows[0].path}: {no_column(column, headings)}; {advice}")
