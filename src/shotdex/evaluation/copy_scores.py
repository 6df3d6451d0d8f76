"""TRECVID's measures of copy detection: normalised detection cost rate, and localisation F1."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from shotdex.copies.method import Match
from shotdex.errors import UserError

PROFILES = ("balanced", "nofa")
COSTS = tuple(f"{kind}-{profile}" for kind in ("NDCR", "minNDCR") for profile in PROFILES)


class Source(NamedTuple):
    """The stretch of a reference that a query truly shows."""

    file: str
    start: float
    end: float


class Query(NamedTuple):
    id: str
    transformation: str
    seconds: float
    sources: Sequence[Source]


class Verdict(NamedTuple):
    """A result's score, and its localisation F1: zero for a false alarm."""

    score: float
    f1: float


class Point(NamedTuple):
    """What is asserted at a threshold: the share of copies missed, and false alarms an hour²."""

    threshold: float
    missed: float
    false_alarm_rate: float

    def cost(self, beta: float) -> float:
        return self.missed + beta * self.false_alarm_rate


def beta(false_alarm_cost: float, miss_cost: float, target_rate: float) -> float:
    return false_alarm_cost / (miss_cost * target_rate)


def localisation_f1(match: Match, source: Source) -> float:
    """The harmonic mean of the shares of the asserted and of the true stretch that overlap."""
    shared = min(match.end, source.end) - max(match.start, source.start)
    if match.file != source.file or shared <= 0:
        return 0.0
    return 2 * shared / (match.end - match.start + source.end - source.start)


def judge(query: Query, matches: Sequence[Match]) -> list[Verdict]:
    """A source is hit by the best-scored result that overlaps it. Others are false alarms."""
    if not all(math.isfinite(match.score) for match in matches):
        raise UserError(f"query {query.id} has a result whose score is not a finite number")
    for first, second in itertools.combinations(matches, 2):
        if first.overlaps(second):
            raise UserError(f"query {query.id} has results that overlap in {first.file}")
    pairings = sorted(
        (-match.score, -f1, result, copy)
        for result, match in enumerate(matches)
        for copy, source in enumerate(query.sources)
        if (f1 := localisation_f1(match, source))
    )
    hits: dict[int, float] = {}
    found = set()
    for _, less_f1, result, copy in pairings:
        if result not in hits and copy not in found:
            hits[result] = -less_f1
            found.add(copy)
    return [Verdict(match.score, hits.get(result, 0.0)) for result, match in enumerate(matches)]


@dataclass(frozen=True)
class Outcome:
    """A run on some queries. `exposure` is reference hours times query hours."""

    verdicts: Sequence[Verdict]
    copies: int
    exposure: float

    @classmethod
    def of(
        cls,
        queries: Sequence[Query],
        matches: Mapping[str, Sequence[Match]],
        reference_hours: float,
    ) -> "Outcome":
        return cls(
            [verdict for query in queries for verdict in judge(query, matches.get(query.id, ()))],
            sum(len(query.sources) for query in queries),
            reference_hours * sum(query.seconds for query in queries) / 3600,
        )

    def curve(self) -> list[Point]:
        """From a threshold of infinity down through every distinct score."""
        hits = alarms = 0
        points = {math.inf: self._point(math.inf, hits, alarms)}
        for score, f1 in sorted(self.verdicts, reverse=True):
            hits, alarms = hits + (f1 > 0), alarms + (f1 == 0)
            points[score] = self._point(score, hits, alarms)
        return list(points.values())

    def at(self, threshold: float) -> Point:
        return [point for point in self.curve() if point.threshold >= threshold][-1]

    def measures(self, threshold: float, betas: Mapping[str, float]) -> dict[str, float]:
        actual, curve = self.at(threshold), self.curve()
        asserted = [f1 for score, f1 in self.verdicts if score >= threshold]
        return {
            **{f"NDCR-{name}": actual.cost(value) for name, value in betas.items()},
            **{
                f"minNDCR-{name}": min(point.cost(value) for point in curve)
                for name, value in betas.items()
            },
            "F1": fmean([f1 for f1 in asserted if f1] or [0.0]),
            "missed": actual.missed,
            "false-alarms": asserted.count(0.0),
        }

    def _point(self, threshold: float, hits: int, alarms: int) -> Point:
        return Point(threshold, (self.copies - hits) / max(self.copies, 1), alarms / self.exposure)


def pooled(outcomes: Iterable[Outcome]) -> Outcome:
    outcomes = list(outcomes)
    return Outcome(
        [verdict for outcome in outcomes for verdict in outcome.verdicts],
        sum(outcome.copies for outcome in outcomes),
        sum(outcome.exposure for outcome in outcomes),
    )


def overall(
    outcomes: Sequence[Outcome], threshold: float, betas: Mapping[str, float]
) -> dict[str, float]:
    """Costs are means over the transformations; the other measures pool all their queries."""
    each = [outcome.measures(threshold, betas) for outcome in outcomes]
    costs = {name: fmean(measures[name] for measures in each) for name in COSTS}
    return pooled(outcomes).measures(threshold, betas) | costs
