"""What is exported: stretches of files, with what is known of each file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import MediaError, UserError
from shotdex.export.rows import Copied, Hit
from shotdex.library.identity import unchanged_path
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.media.clock import Clock, clock_at, read_clock
from shotdex.media.extent import PADDING_SECONDS, Extent, usable_extent
from shotdex.media.info import MediaInfo
from shotdex.media.probe import probe
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import Outcome, read_outcomes, video_of
from shotdex.shots.thumbnails import thumbnail

STILL_SECONDS = 3.0
_STILL_EXTENT = Extent(STILL_SECONDS, 0.0)


@dataclass(frozen=True)
class Source:
    """A file that is out of reach has `stored`, which gives the library's JPEG for a time."""

    path: Path
    info: MediaInfo
    clock: Clock
    extent: Extent
    stored: Callable[[float], bytes | None] | None = None

    @property
    def duration(self) -> float:
        return self.extent.end if self.info.has_sound else self.extent.pictures

    @property
    def counts(self) -> tuple[int, int]:
        """Its first frame, and the one after its last, whether of pictures or of sound."""
        return self.clock.first, self.clock.count_until(self.duration)

    @property
    def picture_counts(self) -> tuple[int, int]:
        return self.clock.first + self.clock.lead, self.clock.count_until(self.extent.pictures)

    @property
    def url(self) -> str:
        return self.path.as_uri()


class Cut(NamedTuple):
    """One from a row of copies has the `query`'s side too, if that file can be read."""

    source: Source
    start: float
    end: float
    label: str = ""
    copied: Copied | None = None
    query: "Cut | None" = None

    @property
    def counts(self) -> tuple[int, int]:
        """The first frame, and the one after the last, on the source's clock."""
        first, after = map(self.source.clock.count, (self.start, self.end))
        first = min(first, (limit := self.source.counts[1]) - 1)
        return first, min(max(after, first + 1), limit)

    @property
    def picture_counts(self) -> tuple[int, int]:
        """Those of its frames that have pictures. There may be none."""
        first, after = self.counts
        if self.source.info.kind == "audio":
            return first, first
        start, end = (min(max(count, first), after) for count in self.source.picture_counts)
        return start, max(start, end)

    @property
    def name(self) -> str:
        return one_line(self.source.path.name)

    @property
    def title(self) -> str:
        return one_line(self.label) or self.name


def in_parts(cuts: Sequence[Cut]) -> list[Cut]:
    """Where a video has sound before or after its pictures, that becomes a cut of sound alone."""
    parts = []
    for cut in cuts:
        source, (first, after) = cut.source, cut.counts
        heard = replace(source, info=replace(source.info, kind="audio"))
        spans = pairwise((first, *cut.picture_counts, after))
        parts += [
            Cut(each, source.clock.seconds(start), source.clock.seconds(end), cut.label)
            for each, (start, end) in zip((heard, source, heard), spans, strict=True)
            if start < end
        ]
    return parts


def one_line(text: str) -> str:
    """A line break or a control character in a name would break the file that it is written to."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def cuts_of(
    hits: Sequence[Hit], library: Library | None, pad: float = 0.0, drop_frame: bool = False
) -> list[Cut]:
    """`pad` seconds are added at both ends. The library stands in for missing or changed files."""

    @cache
    def videos() -> dict[Path, str]:
        return library.catalogue.videos_by_path() if library else {}

    def files_at(path: Path) -> list[FileRecord]:
        return library.catalogue.files_of(videos().get(path, "")) if library else []

    @cache
    def outcomes(table: Path) -> dict[str, Outcome]:
        return read_outcomes(table)

    def stand_in(library: Library, record: FileRecord) -> Source:
        info = library.catalogue.info(video := str(record.video))
        clock = clock_at(info.frame_rate, drop_frame=drop_frame)
        if not (shots := library.find(join_shot_table)):
            return Source(record.path, info, clock, _remembered_extent(info, None), lambda _: None)
        extent = _remembered_extent(info, outcomes(shots[1]).get(video))
        return Source(record.path, info, clock, extent, partial(thumbnail, library, shots, video))

    @cache
    def source_of(path: Path, video: str, is_fresh: bool = False) -> Source:
        files = library and not is_fresh and (library.catalogue.files_of(video) or files_at(path))
        if library and files:
            own_first = sorted(files, key=lambda record: record.path != path)
            if not (found := unchanged_path(own_first)):
                return stand_in(library, own_first[0])
            path = found
        return _read_source(path, drop_frame)

    sources = [source_of(hit.video.absolute(), video_of(hit.shot)) for hit in hits]
    in_step = cache(partial(_in_step, _leader(sources).clock))

    def query_cut(copied: Copied) -> Cut | None:
        with suppress(MediaError):
            source = in_step(source_of(copied.query.absolute(), "", copied.is_fresh))
            return _cut(source, Hit(source.path, copied.query_start, copied.query_end), pad)
        return None

    cuts = (_cut(in_step(source), hit, pad) for source, hit in zip(sources, hits, strict=True))
    return [
        cut._replace(copied=hit.copied, query=query_cut(hit.copied)) if hit.copied else cut
        for cut, hit in zip(cuts, hits, strict=True)
    ]


def sides_of(cuts: Sequence[Cut]) -> list[Cut]:
    """Each cut, after that of its query if it has one."""
    return [side for cut in cuts for side in (cut.query, cut) if side]


def _read_source(path: Path, drop_frame: bool) -> Source:
    try:
        if (info := probe(path)).kind == "still":
            return Source(path, info, Clock(), _STILL_EXTENT)
        source = Source(path, info, read_clock(path, drop_frame), usable_extent(path, info))
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error
    if not source.duration:
        raise MediaError(f"{path}: it ends before its first frame")
    return source


def _remembered_extent(info: MediaInfo, outcome: Outcome | None) -> Extent:
    if info.kind != "video":
        return _STILL_EXTENT if info.kind == "still" else Extent(0.0, info.duration)
    if not (outcome and outcome.reached):
        return Extent(info.duration, info.duration)
    return Extent(outcome.reached, outcome.reached if outcome.problem else info.duration)


def _in_step(leader: Clock, source: Source) -> Source:
    """Sound that has no frame rate of its own is counted as the pictures beside it are."""
    if source.info.kind != "audio":
        return source
    if source.stored:
        return replace(source, clock=clock_at(leader.rate, drop_frame=leader.drop_frame))
    return replace(source, clock=read_clock(source.path, leader.drop_frame, leader.rate))


def _cut(source: Source, hit: Hit, pad: float) -> Cut:
    duration = source.duration
    if source.info.kind == "still" or hit.start is None or hit.end is None:
        return Cut(source, 0.0, duration, hit.label)
    if hit.start >= min(duration + PADDING_SECONDS, max(duration, source.info.duration)):
        raise UserError(f"{source.path} ends at {duration:g} s, before {hit.start:g} s")
    start = max(min(hit.start - pad, duration), 0.0)
    return Cut(source, start, min(hit.end + pad, duration), hit.label)


def leading_source(cuts: Sequence[Cut]) -> Source:
    """A timeline takes its rate and size from the first source with the commonest rate."""
    return _leader([cut.source for cut in cuts])


def _leader(sources: Sequence[Source]) -> Source:
    for kind in ("video", "still"):
        if of_kind := [source for source in sources if source.info.kind == kind]:
            [(rate, _)] = Counter(source.clock.rate for source in of_kind).most_common(1)
            return next(source for source in of_kind if source.clock.rate == rate)
    return sources[0]


def is_uniform(cuts: Sequence[Cut]) -> bool:
    """Whether all the files count frames alike, as an EDL assumes."""
    clocks = [cut.source.clock for cut in cuts if cut.source.info.kind != "still"]
    return len({(clock.rate, clock.drop_frame) for clock in clocks}) <= 1


def placed(cuts: Sequence[Cut], rate: Fraction) -> Iterator[tuple[Cut, int, int]]:
    """Each cut with its offset and length, in frames, on a timeline of this rate."""
    offset = 0
    for cut in cuts:
        first, after = cut.counts
        # Rounded down, so that a cut at another rate never runs into the next shot.
        length = max(1, int((after - first) / cut.source.clock.rate * rate))
        yield cut, offset, length
        offset += length
