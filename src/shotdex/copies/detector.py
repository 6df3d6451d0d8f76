"""Find the library videos that a file draws on."""

from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from shotdex.copies.evidence import THRESHOLD
from shotdex.copies.findings import Findings, KeptFindings
from shotdex.copies.fingerprints import read_fingerprints
from shotdex.copies.index import FingerprintIndex
from shotdex.copies.matching import Matcher
from shotdex.copies.query import FileQuery, Query, StoredQuery
from shotdex.copies.reference import Reference
from shotdex.copies.spans import Span
from shotdex.copies.stages import build_copy_index
from shotdex.library.identity import content_id
from shotdex.library.library import Library
from shotdex.media.info import MediaInfo
from shotdex.media.probe import probe
from shotdex.storage import digest
from shotdex.store.artifacts import Artifact
from shotdex.store.cache import SHARED_FOOTAGE

_SNAP_SECONDS = 0.4


class Copy(NamedTuple):
    """`evidence` is "picture", "picture+sound", "sound", or "identical" for the same bytes."""

    query: Path
    query_start: float
    query_end: float
    video: Path
    start: float
    end: float
    score: float
    evidence: str

    @classmethod
    def of(cls, query: Path, video: Path, span: Span) -> "Copy":
        kinds = ["picture"] * (span.seen is not None) + ["sound"] * span.heard
        ours, theirs = (
            (round(start, 3), round(end, 3))
            for start, end in ((span.query_start, span.query_end), (span.start, span.end))
        )
        return cls(
            query, *ours, video, *theirs, round(span.score, 4), "+".join(kinds) or "identical"
        )


def whole_file(info: MediaInfo) -> Span:
    return Span(0.0, info.duration, 0.0, info.duration, 1.0)


class CopyDetector:
    """Reads the library and never writes to it. `built` names another index than the one in use."""

    def __init__(self, library: Library, built: tuple[Artifact, Path] | None = None) -> None:
        artifact, folder = built or library.require(build_copy_index, "shots,fingerprints")
        self.library, self.catalogue = library, library.catalogue
        self.is_current = folder.name == library.state
        self._index = FingerprintIndex(folder)
        self._artifact, self._fingerprints = artifact, artifact.inputs["fingerprints"]
        self._numbers = {tally.video: n for n, tally in enumerate(self._index.tallies)}
        self._reference = cache(self._open_reference)

    @property
    def videos(self) -> list[str]:
        """The ids of the videos that can be found."""
        return list(self._numbers)

    def find(self, path: Path, threshold: float = THRESHOLD) -> list[Copy]:
        """One row for each span that the file shares with each library path but its own.

        Rows score at least `threshold`; with 0, the candidates that fell short are there too.
        """
        info, content = probe(path), content_id(path)
        same = [content] if content in self._numbers else []
        shared = self._shared(FileQuery(path, info), same)
        shared |= {video: [whole_file(info)] for video in same}
        copies = [
            Copy.of(path, other, span)
            for video, spans in shared.items()
            for other in self.catalogue.paths(video)
            for span in spans
            if span.score >= threshold and other.resolve() != path.resolve()
        ]
        return sorted(copies, key=lambda copy: (round(copy.query_start), -copy.score, copy.video))

    def shared_with_others(self, video: str) -> Findings:
        """What a library video shares with the rest. Its file is read only to settle a doubt."""
        batches = self._batches(self._fingerprints, video)
        fingerprints = list(read_fingerprints(batches, video))
        query = StoredQuery(self._reference(self._numbers[video]), fingerprints)
        return Findings(self._shared(query, [video]), query.unsure)

    def kept_findings(self) -> KeptFindings:
        tallies = {tally.video: tally for tally in self._index.tallies}
        return KeptFindings(
            self.library.cache / SHARED_FOOTAGE / digest(self._artifact.folder), tallies
        )

    def info_of(self, path: Path) -> MediaInfo:
        """Of a query, or of a library file, which may be missing."""
        video = self._videos_by_path.get(path)
        return self.catalogue.info(video) if video else probe(path)

    @cached_property
    def _videos_by_path(self) -> dict[Path, str]:
        return self.catalogue.videos_by_path()

    def _shared(self, query: Query, ignored: list[str]) -> dict[str, list[Span]]:
        matcher = Matcher(query, self._index, self._reference, [self._numbers[v] for v in ignored])
        return {
            self._index.tallies[number].video: [
                _fitted(span, query.info, self._reference(number).info) for span in spans
            ]
            for number, spans in matcher.match().items()
            if spans
        }

    def _open_reference(self, number: int) -> Reference:
        video = self._index.tallies[number].video
        decoded = self._batches(self._fingerprints.inputs["decoded"], video)
        return Reference(self.catalogue, video, decoded)

    def _batches(self, artifact: Artifact, video: str) -> list[Path]:
        return [self.library.path(artifact, batch) for batch in self._index.batches[video]]


def _fitted(span: Span, query: MediaInfo, video: MediaInfo) -> Span:
    """Keep a span inside both files, and take it to their ends if it stops a sample short."""
    if video.kind == "still":
        span = replace(span, start=0.0, end=0.0)
    if not span.length:  # a still picture matches one frame
        return replace(span, end=span.start + (1 / video.frame_rate if video.frame_rate else 0))
    first, last = 0.0, query.duration
    if span.speed:
        first = max(first, span.query_start - span.start / span.speed)
        last = min(last, span.query_end + (video.duration - span.end) / span.speed)
    span = span.cut(
        first if span.query_start < first + _SNAP_SECONDS else span.query_start,
        last if span.query_end > last - _SNAP_SECONDS else span.query_end,
    )
    return replace(span, start=max(0.0, span.start))  # rounding may give -0.0
