"""Stretches that a query shares with one video, and how rival and neighbouring ones are settled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from shotdex.copies.edits import Edits
from shotdex.copies.evidence import THRESHOLD, Evidence

# Two spans whose offsets differ by less than this show the same moments.
_SAME_LINE_SECONDS, _DRIFT_SECONDS = 0.6, 0.3
_BRIDGED_GAP_SECONDS = 2.0
_SHORTEST_REMAINDER_SECONDS = 1.5
# Pictures are not confirmed in every fade, and there the sound alone is not worth a row.
_SHORTEST_CUTAWAY_SECONDS = 2.5


@dataclass(frozen=True)
class Span:
    """`seen` is what the pictures showed, if they were alike at all; `heard` is the sound's say."""

    query_start: float
    query_end: float
    start: float
    end: float
    score: float
    seen: Evidence | None = None
    heard: bool = False
    edits: Edits = Edits()  # noqa: RUF009

    @property
    def length(self) -> float:
        return self.query_end - self.query_start

    @property
    def speed(self) -> float:
        return round((self.end - self.start) / self.length, 9) if self.length else 0.0

    @property
    def is_copy(self) -> bool:
        return self.score >= THRESHOLD

    def is_reported(self, threshold: float) -> bool:
        return self.score >= threshold or (self.edits.other_pictures and threshold <= THRESHOLD)

    def time_at(self, query_time: float) -> float:
        return self.start + (query_time - self.query_start) * self.speed

    def shared_seconds(self, other: "Span") -> float:
        """How long both last in the query; negative if there is a gap between them."""
        return min(self.query_end, other.query_end) - max(self.query_start, other.query_start)

    def in_line_with(self, other: "Span") -> bool:
        meeting = max(self.query_start, other.query_start) + self.shared_seconds(other) / 2
        return abs(self.time_at(meeting) - other.time_at(meeting)) < _SAME_LINE_SECONDS

    def cut(self, query_start: float, query_end: float) -> "Span":
        start, end = self.time_at(query_start), self.time_at(query_end)
        return replace(self, query_start=query_start, query_end=query_end, start=start, end=end)

    def flipped(self) -> "Span":
        """The same, with query and video changing places."""
        return Span(
            self.start,
            self.end,
            self.query_start,
            self.query_end,
            self.score,
            self.seen,
            self.heard,
            self.edits.flipped(),
        )


def whole_file(duration: float) -> Span:
    """What two files with the same bytes share."""
    return Span(0.0, duration, 0.0, duration, 1.0)


def settled(spans: Iterable[Span]) -> list[Span]:
    """Join spans that continue each other, and let each moment of the query have one source.

    Copies come first, then sound under other pictures, then mere candidates. Footage that the video
    really holds twice is kept twice.
    """
    tiers: tuple[list[Span], ...] = [], [], []
    for span in spans:
        tiers[0 if span.is_copy else 1 if span.edits.other_pictures else 2].append(span)
    kept: list[Span] = []
    for span in (span for tier in tiers for span in sorted(_joined(tier), key=_rank)):
        remainders = [span]
        for better in kept:
            remainders = [rest for each in remainders for rest in _beside(each, better)]
        kept += remainders
    return sorted(kept, key=lambda span: (span.query_start, span.start))


def _rank(span: Span) -> float:
    """Best first: a close fit counts for more than a second or two of length."""
    fit = span.seen.whole + 0.2 * span.seen.motion * span.seen.moving if span.seen else 1.0
    return -(fit + 0.1 * span.heard) * (span.length + 1) ** 0.25


def _joined(spans: Iterable[Span]) -> list[Span]:
    chains: list[Span] = []
    for span in sorted(spans, key=lambda span: span.query_start):
        for number, chain in enumerate(chains):
            near = chain.shared_seconds(span) > -_BRIDGED_GAP_SECONDS
            if near and chain.length and chain.in_line_with(span):
                best, last = (
                    min(chain, span, key=_rank),
                    max(chain, span, key=lambda s: s.query_end),
                )
                whole = best.cut(chain.query_start, last.query_end)
                # Over a long way, the ends tell a speed better than any one part does.
                if max(abs(whole.start - chain.start), abs(whole.end - last.end)) > _DRIFT_SECONDS:
                    whole = replace(whole, start=chain.start, end=last.end)
                score, heard = max(chain.score, span.score), chain.heard or span.heard
                chains[number] = replace(whole, score=score, heard=heard)
                break
        else:
            chains.append(span)
    return chains


def _beside(span: Span, better: Span) -> list[Span]:
    """What is left of `span` once `better` has taken its part of the query."""
    if span.shared_seconds(better) < 0 or _is_repeat(span, better):
        return [span]
    before = span.cut(span.query_start, max(span.query_start, better.query_start))
    after = span.cut(min(span.query_end, better.query_end), span.query_end)
    rest = max(before, after, key=lambda part: part.length)
    enough = max(min(_SHORTEST_REMAINDER_SECONDS, 0.7 * span.length), 0.3 * span.length)
    if span.edits.other_pictures:  # wherever it plays on, the pictures were replaced
        return [p for p in (before, after) if p.length > min(enough, _SHORTEST_CUTAWAY_SECONDS)]
    return [rest] * (rest.length > enough)


def _is_repeat(span: Span, better: Span) -> bool:
    elsewhere = min(span.end, better.end) - max(span.start, better.start) < 0.4
    at_once = span.shared_seconds(better) > 0.5 * min(span.length, better.length)
    if not (at_once and elsewhere and span.is_copy and span.seen and better.seen):
        return False
    as_close = span.seen.whole > better.seen.whole - 0.02
    return as_close and span.seen.change > 0.3 and span.seen.motion > better.seen.motion - 0.03
