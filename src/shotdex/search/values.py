"""What a filter is, and the kinds of value that can follow `name:`.

Each kind turns what was typed into a test, or raises ValueError. The tests of numbers and of labels
take a whole array as well as one fact.
"""

import datetime
import fnmatch
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.times import parse_seconds

Test = Callable[[Any], Any]
Kind = Callable[[str], Test]

UNKNOWN = "unknown"

_NUMBER = r"\d+(?:[.,]\d+)?|[.,]\d+"
_UNITS = {"ms": 0.001} | dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1)
_UNITS |= dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60)
_UNITS |= dict.fromkeys(("h", "hr", "hour", "hours"), 3600)
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "…": "..", "\N{EN DASH}": "-", " ": None})


class Condition(NamedTuple):
    """`name:value`, with a minus before it unless it `is_wanted`."""

    name: str
    value: str
    is_wanted: bool


class Filter(NamedTuple):
    """`fact` gives what the value is tested against. Errors and the page show the `examples`.

    A fact that varies within a shot is also given `at_keyframes`.
    """

    kind: Kind
    fact: Callable[..., Any]
    meaning: str
    examples: Sequence[str]
    at_keyframes: Callable[..., Any] | None = None

    def test(self, condition: Condition) -> Test:
        """Passes what fits any of the values that `|` separates."""
        name, value, _ = condition
        try:
            tests = [self.kind(each.strip().lower()) for each in value.split("|")]
        except ValueError as error:
            cause = f" ({error})" if type(error) is _ExplainedError else ""
            shown = ", ".join(f"{name}:{example}" for example in self.examples)
            problem = f"cannot read {name}:{value}{cause}" if value else f"{name}: needs a value"
            raise UserError(f"{problem}; write it as in {shown}") from None
        return _any_of(tests)


class _ExplainedError(ValueError):
    """Its message is worth showing."""


class _Amount(NamedTuple):
    """A written value covers `first` to `last`. Alone, it also stands for what rounds to it."""

    first: float
    last: float
    rounding: float = 0.0


def number(text: str) -> Test:
    return _interval(text, _number)


def pixels(text: str) -> Test:
    return _interval(text, lambda end: _number(_matched(r"(\d+)(?:px?)?", end)[1]))


def rate(text: str) -> Test:
    def read(end: str) -> _Amount:
        frames, per = _matched(r"([\d.]+)(?:/([1-9]\d{0,8}))?(?:fps|p)?", end).groups()
        return _number(f"{float(frames) / int(per):.3f}" if per else frames)

    return _interval(text, read)


def seconds(text: str) -> Test:
    def read(end: str) -> _Amount:
        written = re.fullmatch(rf"({_NUMBER})([a-z]*)", end)
        if written and (unit := _UNITS.get(written[2])):
            time, _, rounding = _number(written[1])
            return _Amount(time := round(time * unit, 3), time, min(rounding * unit, 0.5))
        return _Amount(time := parse_seconds(end), time, 0.5 if time.is_integer() else 0.05)

    # In 2..5m both are minutes; in 30..2m they cannot be.
    shared = re.fullmatch(rf"({_NUMBER})(?:\.\.|-)({_NUMBER})([a-z]+)", text.translate(_SIGNS))
    if shared and _number(shared[1]) <= _number(shared[2]):
        text = shared.expand(r"\1\3..\2\3")
    return _interval(text, read)


def date(text: str) -> Test:
    """Tests an ISO 8601 date, which may have a time, be only a year or month, or be empty."""
    if "," in text:
        return _any_of([date(each) for each in text.split(",")])
    if text == UNKNOWN:
        return operator.not_
    low, high = _bounds(text, _period)

    def overlaps(iso: str) -> bool:
        first, last, _ = _days(iso[:10].replace("-", ""))
        return bool(iso) and low <= last and first <= high

    return overlaps


def words(text: str) -> Test:
    """Tests a name for holding these words in any order, or for fitting this pattern."""
    if text == UNKNOWN:
        return lambda name: not name or UNKNOWN in name.lower()
    fold, fits = _folding(), _pattern(text)
    parts = fold(text).split()
    return lambda name: bool(name) and (fits(name := fold(name)) or all(p in name for p in parts))


def file_name(text: str) -> Test:
    """Tests a path by its last part, or by all of it if the text has a slash."""
    fold, is_path = _folding(), "/" in text
    part, fits = fold(text), _pattern(f"*/{text.lstrip('/')}" if is_path else text)

    def test(path: str) -> bool:
        name = fold(path if is_path else path.rpartition("/")[2])
        return part in name or fits(name) or fits(name.rpartition(".")[0])

    return test


def labels(bits: Mapping[str, int], synonyms: Mapping[str, str]) -> Kind:
    """Tests a set of bits for the one that a name stands for."""

    def one(text: str) -> Test:
        if (name := re.sub(r"[\s_-]", "", text)) == UNKNOWN:
            return lambda fact: fact & sum(bits.values()) == 0
        if not (bit := bits.get(synonyms.get(name, name))):
            raise ValueError(text)
        return lambda fact: fact & bit != 0

    return lambda text: _any_of([one(each) for each in text.split(",")])


def _interval(text: str, read: Callable[[str], _Amount]) -> Test:
    low, high = _bounds(text, read)
    return lambda fact: (low <= fact) & (fact <= high)


def _bounds(text: str, read: Callable[[str], _Amount]) -> tuple[float, float]:
    """Of one value, a comparison, or a range that includes both its ends."""
    sign, rest = _matched(r"([<>]?=?)(.+)", text.translate(_SIGNS)).groups()
    low, high = -math.inf, math.inf
    if sign.startswith(">"):
        low = read(rest).first if sign == ">=" else math.nextafter(read(rest).last, high)
    elif sign.startswith("<"):
        high = read(rest).last if sign == "<=" else math.nextafter(read(rest).first, low)
    elif ends := _ends(rest, read):
        low, high = read(ends[0]).first if ends[0] else low, read(ends[1]).last if ends[1] else high
        if low > high:
            raise _ExplainedError("it ends before it begins")
    else:
        first, last, rounding = read(rest)
        low, high = first - rounding, math.nextafter(last + rounding, low) if rounding else last
    return low, high


def _ends(text: str, read: Callable[[str], _Amount]) -> tuple[str, ...] | None:
    """Of a range. A hyphen makes one too, but in dates only between years."""
    hyphenated = r"(\d{4})-(\d{4})" if read is _period else r"([^-]+)-([^-]+)"
    found = re.fullmatch(r"(.*?)\.{2,3}(.*)", text) or re.fullmatch(hyphenated, text)
    return found.groups() if found and any(found.groups()) else None


def _number(text: str) -> _Amount:
    value = float(written := _matched(_NUMBER, text)[0].replace(",", "."))
    return _Amount(value, value, 0.5 * 0.1 ** len(written.partition(".")[2]))


def _period(text: str) -> _Amount:
    """A decade, year, month or day, as its first and last number of the form YYYYMMDD."""
    if re.fullmatch(r"\d{3}0s", text):
        return _days(text[:3])
    written = _matched(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text).groups()
    try:
        datetime.date(*(int(part or 1) for part in written))
    except ValueError:
        raise _ExplainedError("there is no such date") from None
    return _days("".join(part.zfill(2) for part in written if part))


def _days(digits: str) -> _Amount:
    return _Amount(int(digits.ljust(8, "0")), int(digits.ljust(8, "9")))


def _pattern(text: str) -> Callable[[str], bool]:
    if not text:
        raise ValueError(text)
    pattern = re.compile(fnmatch.translate(_folding()(text)))
    return lambda name: bool(pattern.match(name))


def _folding() -> Callable[[str], str]:
    from shotdex.indexes.folding import fold  # slow to import, and few queries need it

    return fold


def _matched(pattern: str, text: str) -> re.Match[str]:
    if not (found := re.fullmatch(pattern, text)):
        raise ValueError(text)
    return found


def _any_of(tests: list[Test]) -> Test:
    if len(tests) == 1:
        return tests[0]
    return lambda fact: reduce(operator.or_, (test(fact) for test in tests))
