"""One query against the library: follow the sound, then the votes, until they lead nowhere."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from shotdex.copies.confirm import Placed, align, find_frame, measure, place
from shotdex.copies.evidence import THRESHOLD, score_of_sound
from shotdex.copies.footage import Footage, inside_borders
from shotdex.copies.index import FingerprintIndex
from shotdex.copies.landmarks import STEPS_PER_SECOND, echoes
from shotdex.copies.reference import Reference
from shotdex.copies.spans import Span, settled
from shotdex.copies.timing import Line
from shotdex.copies.views import query_views
from shotdex.copies.voting import Ballot, Hits

# How many proposals in a row may fail: some for any window, and more for a long one.
_PATIENCE, _PATIENCE_PER_SECOND = 7, 0.25
# This many sources may have crowded others out of the lists of neighbours, so we look again.
_CROWD = 4
# Sound that agrees takes away this much of the doubt that the pictures leave.
_SOUND_SHARE = 0.25
_LEAST_SCORE = 0.2
# A second source in the same video is worth timing only if it is nearly as like as the first.
_REPEAT_SHORTFALL = 0.1


class Matcher:
    """Give it the query's sound, then its pictures in order, then ask for the `spans`."""

    def __init__(
        self,
        index: FingerprintIndex,
        reference: Callable[[int], Reference],
        ignored: Collection[int] = (),
    ) -> None:
        self._index, self._reference, self._ignored = index, reference, set(ignored)
        self._heard: dict[int, list[Span]] = defaultdict(list)
        self._seen: dict[int, list[Span]] = defaultdict(list)
        self._running: list[tuple[int, Placed]] = []

    def listen(self, start: float, sound: np.ndarray) -> None:
        for echo in echoes(sound, self._index.landmarks, self._index.steps_of(self._ignored)):
            video, time = self._index.heard_at(echo.start * STEPS_PER_SECOND + echo.lag)
            times = (start + echo.start, start + echo.end, time, time + echo.end - echo.start)
            self._heard[video].append(Span(*times, score_of_sound(echo.peaks), heard=True))

    def watch(self, window: Footage) -> None:
        running, self._running = self._running, []
        for video, placed in running:
            self._keep(video, window, placed)
        for video in self._heard:
            for heard in self._heard_during(video, window):
                if not self._is_explained(video, heard.query_start, heard.query_end):
                    self._check(window, self._hits_along(video, heard, window))
        self._follow_votes(window, self._check)

    def look_at(self, still: Footage) -> None:
        self._follow_votes(still, self._check_still)

    def spans(self, has_pictures: bool) -> dict[int, list[Span]]:
        """By video. Where both sides have pictures, sound alone makes a candidate, not a copy."""
        found = {}
        for video in sorted(self._seen.keys() | self._heard.keys()):
            heard = self._heard[video]
            if has_pictures and self._reference(video).info.kind != "audio":
                heard = [replace(span, score=0.9 * THRESHOLD * span.score) for span in heard]
            found[video] = settled(self._seen[video] + heard)
        return found

    def _follow_votes(self, query: Footage, check: Callable[[Footage, Hits], bool]) -> None:
        views, found = query_views(query), set[int]()
        start, end = query.times[[0, -1]].tolist()
        patience = _PATIENCE + _PATIENCE_PER_SECOND * (end - start)
        while True:
            ballot = Ballot(self._index.look_up(*views, self._ignored | found))
            for video, spans in self._seen.items():
                ballot.spend(video, spans)
            failures = 0
            for hits in ballot:
                spans = self._seen[video := int(hits.videos[0])]
                known = len(spans)
                failures = 0 if check(query, hits) else failures + 1
                if failures > patience:
                    break
                ballot.spend(video, spans[known:])
                if failures:
                    ballot.doubt(hits)
            sources = {video for video in self._seen if self._is_explained(video, start, end, 0.1)}
            if len(sources - found) < _CROWD:
                return
            found |= sources

    def _check(self, window: Footage, hits: Hits) -> bool:
        """Whether the proposal turns out to be a copy that we had not found."""
        video = int(hits.videos[0])
        read = self._reference(video).read
        if (placed := place(window, read, hits)) is None:
            return False
        if placed.likeness < self._fit_at(video, placed.line.query_time) - _REPEAT_SHORTFALL:
            return False
        start, end = window.times[[0, -1]].tolist()
        known = self._covered_seconds(video, start, end)
        # Pictures that hardly move cannot tell the time; their sound can.
        for heard in self._heard_during(video, window):
            self._keep(video, window, placed._replace(line=Line(heard.query_start, heard.start)))
        moment, covered = placed.line.query_time, -1.0
        if self._reference(video).info.kind == "still":
            self._keep(video, window, placed)
        else:
            # The best line may belong to another excerpt than the one that drew the votes.
            while covered < (covered := self._covered_seconds(video, start, end)):
                rest = self._unexplained_around(video, window, moment)
                self._keep(video, window, align(rest, read, placed))
                if self._fit_at(video, moment):
                    break
        return self._covered_seconds(video, start, end) > known + 1

    def _check_still(self, still: Footage, hits: Hits) -> bool:
        video = int(hits.videos[0])
        reference = self._reference(video)
        if (placed := place(still, reference.read, hits)) is None:
            return False
        time, known = placed.line.time, self._is_explained(video, 0, 0)
        span = find_frame(still, reference.read(time - 10, time + 10), placed.overlap, 3)
        if reference.info.kind == "video" and span.seen and span.seen.whole > 0.5:
            frames = reference.every_frame(span.start - 0.7, span.start + 0.7)
            span = find_frame(still, frames, placed.overlap, 15)
        if span.score >= _LEAST_SCORE:
            self._seen[video].append(span)
        return span.score >= THRESHOLD and not known

    def _keep(self, video: int, window: Footage, placed: Placed) -> None:
        for span in measure(window, self._reference(video).read, placed):
            with_sound = span.score + _SOUND_SHARE * (1 - span.score)
            if with_sound >= THRESHOLD and any(
                span.shared_seconds(heard) > 1 and span.in_line_with(heard)
                for heard in self._heard.get(video, ())
            ):
                span = replace(span, score=with_sound, heard=True)
            if span.score >= _LEAST_SCORE:
                self._seen[video].append(span)
            if span.score >= THRESHOLD and span.query_end > window.times[-1] - 3:
                line = Line(span.query_end, span.end, placed.line.speed)
                self._running = [
                    (v, other)
                    for v, other in self._running
                    if v != video or abs(other.line.time - line.time) > 0.6
                ] + [(video, placed._replace(line=line))]

    def _heard_during(self, video: int, window: Footage) -> list[Span]:
        """The two strongest, cut to the window: looped music matches itself at many offsets."""
        start, end = window.times[[0, -1]].tolist()
        if video not in self._heard or self._reference(video).info.kind != "video":
            return []
        cut = (s.cut(max(s.query_start, start), min(s.query_end, end)) for s in self._heard[video])
        return sorted((s for s in cut if s.length > 1), key=lambda s: -s.score * s.length)[:2]

    def _hits_along(self, video: int, heard: Span, window: Footage) -> Hits:
        """Suppose that where the sound is the same, the whole picture is too."""
        moments = np.linspace(heard.query_start, heard.query_end, 7)[1:-1]
        samples = self._reference(video).read(heard.start, heard.end)
        same = np.zeros(len(moments), int)
        ours, theirs = (
            np.tile(side.place_of(inside_borders(side.pictures[::8])), (len(moments), 1))
            for side in (samples if len(samples) else window, window)
        )
        times = moments + heard.start - heard.query_start
        return Hits(moments, theirs, same, same + video, times, ours, same + 1.0)

    def _unexplained_around(self, video: int, window: Footage, moment: float) -> Footage:
        """Without the parts already traced to the video, whose line would only be found again."""
        copies = [span for span in self._seen[video] if span.score >= THRESHOLD]
        if any(span.query_start <= moment <= span.query_end for span in copies):
            return window
        start = max((s.query_end for s in copies if s.query_end < moment), default=-np.inf)
        end = min((s.query_start for s in copies if s.query_start > moment), default=np.inf)
        return window.between(start - 0.3, end + 0.3)

    def _fit_at(self, video: int, moment: float) -> float:
        """How closely the best copy found so far fits the query at this moment."""
        copies = (s for s in self._seen[video] if s.query_start <= moment <= s.query_end)
        return max((s.seen.whole for s in copies if s.seen and s.score >= THRESHOLD), default=0)

    def _is_explained(self, video: int, start: float, end: float, share: float = 0.9) -> bool:
        if start == end:
            return any(span.score >= THRESHOLD for span in self._seen[video])
        return self._covered_seconds(video, start, end) >= share * (end - start)

    def _covered_seconds(self, video: int, start: float, end: float) -> float:
        moments = np.arange(start, end, 0.1)
        covered = np.zeros(len(moments), bool)
        for span in self._seen[video]:
            if span.score >= THRESHOLD and span.query_end > start:
                covered |= (moments >= span.query_start) & (moments <= span.query_end)
        return 0.1 * float(covered.sum())
