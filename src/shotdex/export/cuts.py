"""What is exported: stretches of files, with what is known of each file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import MediaError, UserError
from shotdex.export.clock import Clock, clock_at, read_clock
from shotdex.export.rows import Hit
from shotdex.library.identity import unchanged_path
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.media.info import MediaInfo
from shotdex.media.probe import probe
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import video_of
from shotdex.shots.thumbnails import thumbnail

STILL_SECONDS = 3.0


@dataclass(frozen=True)
class Source:
    """A file that is out of reach has `stored`, which gives the library's JPEG for a time."""

    path: Path
    info: MediaInfo
    clock: Clock
    stored: Callable[[float], bytes | None] | None = None

    @property
    def duration(self) -> float:
        return STILL_SECONDS if self.info.kind == "still" else self.info.duration

    @property
    def url(self) -> str:
        return self.path.as_uri()


class Cut(NamedTuple):
    source: Source
    start: float
    end: float
    label: str = ""

    @property
    def counts(self) -> tuple[int, int]:
        """The first frame, and the one after the last, on the source's clock."""
        first, after = map(self.source.clock.count, (self.start, self.end))
        return first, max(after, first + 1)

    @property
    def name(self) -> str:
        return one_line(self.source.path.name)

    @property
    def title(self) -> str:
        return one_line(self.label) or self.name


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
    def source_of(path: Path, video: str) -> Source:
        if library and (files := library.catalogue.files_of(video) or files_at(path)):
            own_first = sorted(files, key=lambda record: record.path != path)
            if not (found := unchanged_path(own_first)):
                return _stand_in(library, own_first[0], drop_frame)
            path = found
        try:
            info = probe(path)
            clock = read_clock(path, drop_frame) if info.kind == "video" else Clock()
        except MediaError as error:
            raise MediaError(f"{path}: {error}") from error
        return Source(path, info, clock)

    return [_cut(source_of(hit.video.absolute(), video_of(hit.shot)), hit, pad) for hit in hits]


def _stand_in(library: Library, record: FileRecord, drop_frame: bool) -> Source:
    info = library.catalogue.info(video := str(record.video))
    stored = partial(thumbnail, library, library.require(join_shot_table, "shots"), video)
    return Source(record.path, info, clock_at(info.frame_rate, drop_frame=drop_frame), stored)


def _cut(source: Source, hit: Hit, pad: float) -> Cut:
    if source.info.kind == "still" or hit.start is None or hit.end is None:
        return Cut(source, 0.0, source.duration, hit.label)
    if hit.start >= source.duration:
        raise UserError(f"{source.path} ends at {source.duration:g} s, before {hit.start:g} s")
    return Cut(source, max(hit.start - pad, 0.0), min(hit.end + pad, source.duration), hit.label)


def leading_source(cuts: Sequence[Cut]) -> Source:
    """A timeline takes its rate and size from the first source with the commonest rate."""
    sources = [cut.source for cut in cuts]
    for kind in ("video", "still"):
        if of_kind := [source for source in sources if source.info.kind == kind]:
            [(rate, _)] = Counter(source.clock.rate for source in of_kind).most_common(1)
            return next(source for source in of_kind if source.clock.rate == rate)
    return sources[0]


def is_uniform(cuts: Sequence[Cut]) -> bool:
    """Whether all the videos count frames alike, as an EDL assumes."""
    clocks = [cut.source.clock for cut in cuts if cut.source.info.kind == "video"]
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
