"""Account for one file from start to end: what comes from where, and what has no source."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shotdex.copies.detector import Copy, CopyDetector
from shotdex.copies.listing import without_dismissed
from shotdex.library.identity import membership
from shotdex.media.info import MediaInfo

UNFINISHED = "Indexing has not finished, so the newest files are not searched."
_OWN_FILE = "It is itself a file of the library, and does not count as its own source."

# A shorter gap or overlap is a transition, or the doubt about where a stretch ends.
_SLACK_SECONDS = 0.5
_REPEATED_SHARE = 0.8

Interval = tuple[float, float]


class Origin(NamedTuple):
    """A library video that a file draws on. Its `paths` all hold the same bytes."""

    video: str
    paths: list[Path]


class Stretch(NamedTuple):
    """`origin` counts from 0, and stretches that overlap are drawn in different `lane`s.

    One that `is_dubbed` has library sound under other pictures. One that `is_repeat` covers little
    of the file that a better stretch does not.
    """

    copy: Copy
    origin: int
    lane: int
    is_dubbed: bool
    is_repeat: bool


@dataclass(frozen=True)
class Trace:
    """Of a file against the library, or of one of its files against the `other` alone."""

    query: Path
    info: MediaInfo
    origins: list[Origin]
    stretches: list[Stretch]
    notes: list[str]
    other: Path | None = None

    @property
    def gaps(self) -> list[Interval]:
        """Where no source was found for the pictures, or for the sound of a sound file."""
        copied = self._intervals(dubbed=False)
        if not copied:
            return [(0.0, self.info.duration)]
        gaps = _uncovered((0.0, self.info.duration), copied)
        return [(start, end) for start, end in gaps if end - start >= _SLACK_SECONDS]

    @property
    def searched(self) -> str:
        return "the other file" if self.other else "the library"

    @property
    def verdict(self) -> str:
        files = len({stretch.origin for stretch in self.stretches if not stretch.is_dubbed})
        whole, dubbed = self.info.duration, self._intervals(dubbed=True)
        heard = whole - _seconds(_uncovered((0.0, whole), dubbed))
        if not files:
            sound = f"Its pictures are not in {self.searched}, but {heard:.1f} s of its sound are."
            other = "other " * (_OWN_FILE in self.notes)
            return sound if dubbed else f"No {other}source in {self.searched}."
        where = self.searched + f", in {files} files" * (files > 1)
        if self.info.kind == "still":
            return f"This picture is in {where}."
        part = f"{whole - _seconds(self.gaps):.1f} of its {whole:.1f} s are"
        sound = f" Sound from {self.searched} runs under other pictures for {heard:.1f} s."
        return f"{part if self.gaps else 'All of it is'} in {where}." + sound * bool(dubbed)

    def _intervals(self, dubbed: bool) -> list[Interval]:
        return [_interval(each.copy) for each in self.stretches if each.is_dubbed == dubbed]


def traces_of(
    detector: CopyDetector,
    queries: Mapping[Path, MediaInfo],
    copies: Sequence[Copy],
    other: Path | None = None,
) -> list[Trace]:
    """`copies` are the rows of all the queries. Weak and dismissed ones are no part of a trace."""
    ids, found = detector.catalogue.videos_by_path(), {query: list[Copy]() for query in queries}

    def rank(copy: Copy) -> tuple[object, ...]:
        """The likeliest source first: the longest, the least edited, then the best to show."""
        length, info = round(copy.query_end - copy.query_start), detector.info_of(copy.video)
        edited = copy.evidence != "identical", len(copy.edits)
        return -length, edited, not copy.video.exists(), -info.width * info.height, -copy.score

    for copy in copies:
        if copy.is_copy or copy.is_sound_only:
            found[copy.query].append(copy)
    traces, is_in_library = [], membership(detector.catalogue.files())
    for query, own in found.items():
        kept, dismissed = without_dismissed(detector.library, own)
        notes = [UNFINISHED] * (not (detector.is_current or other))
        notes += [_OWN_FILE] * (not other and is_in_library(query))
        notes += [f'Left out {len(dismissed)} marked "not a copy".'] * bool(dismissed)
        origins, stretches = _arranged(sorted(kept, key=rank), ids, queries[query])
        traces.append(Trace(query, queries[query], origins, stretches, notes, other))
    return traces


def _arranged(
    ranked: list[Copy], ids: dict[Path, str], info: MediaInfo
) -> tuple[list[Origin], list[Stretch]]:
    """In the order of the query, with each content under only one of its paths."""
    paths: dict[str, list[Path]] = {}
    for copy in sorted(ranked, key=lambda copy: round(copy.query_start)):
        if copy.video not in (known := paths.setdefault(ids[copy.video], [])):
            known.append(copy.video)
    for known in paths.values():
        known.sort(key=lambda path: not path.exists())
    numbers = {known[0]: number for number, known in enumerate(paths.values())}

    stretches: list[Stretch] = []
    ranked = [copy for copy in ranked if copy.video in numbers]
    for is_dubbed in (False, True):
        # The first lane also shows the gaps, so it is kept for pictures.
        first = max((stretch.lane for stretch in stretches), default=0) + is_dubbed
        lanes: list[list[Interval]] = []
        for copy in ranked:
            if (copy.evidence == "sound" and info.kind != "audio") == is_dubbed:
                own = _interval(copy)
                fresh = _seconds(_uncovered(own, [each for lane in lanes for each in lane]))
                is_repeat = bool(lanes) and fresh <= (1 - _REPEATED_SHARE) * _seconds([own])
                lane = first + _place(own, lanes)
                stretches.append(Stretch(copy, numbers[copy.video], lane, is_dubbed, is_repeat))
    stretches.sort(key=lambda stretch: (round(stretch.copy.query_start), stretch.lane))
    return [Origin(*each) for each in paths.items()], stretches


def _place(own: Interval, lanes: list[list[Interval]]) -> int:
    """Put it into the first lane that has room, or a new one."""
    length = _seconds([own])
    for number, lane in enumerate(lanes):
        if length - _seconds(_uncovered(own, lane)) < min(_SLACK_SECONDS, length / 2):
            lane.append(own)
            return number
    lanes.append([own])
    return len(lanes) - 1


def _interval(copy: Copy) -> Interval:
    return copy.query_start, copy.query_end


def _uncovered(whole: Interval, parts: Iterable[Interval]) -> list[Interval]:
    (reached, last), rest = whole, []
    for start, end in [*sorted(parts), (last, last)]:
        if reached < min(start, last):
            rest.append((reached, min(start, last)))
        reached = max(reached, end)
    return rest


def _seconds(intervals: Iterable[Interval]) -> float:
    return sum(end - start for start, end in intervals)
