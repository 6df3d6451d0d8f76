"""Search a library by what is shown, said and written: with words, examples, or both."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shotdex.inputs.topics import Topic
from shotdex.library.library import Library
from shotdex.search.candidates import PICTURES, Candidate, of_moments, without_repeats
from shotdex.search.file_names import FileNames
from shotdex.search.filters import files_in_folders
from shotdex.search.keyframe_scoring import Scores
from shotdex.search.score_fusion import Scale
from shotdex.search.shot_filters import shots_meeting
from shotdex.search.stages import build_search_index
from shotdex.search.syntax import Conditions
from shotdex.search.tagged import AssignTags, tagged_shots
from shotdex.search.variety import spread
from shotdex.search.visual_search import Scored, VisualSearch
from shotdex.shots.stages import join_shot_table
from shotdex.shots.table import read_shots
from shotdex.store.database import reading
from shotdex.text.passages import SCREEN_TEXT
from shotdex.text.stages import build_text_index

if TYPE_CHECKING:
    from shotdex.search.moments import Moment
    from shotdex.text.index import TextIndex

# In standard deviations of the query's scores over the library.
_REPEAT_PENALTY = 1.0
_SPARE_CANDIDATES, _SPARE_MOMENTS = 300, 90
_NO_CONDITIONS = Conditions()


class Hit(NamedTuple):
    """`video` is a path; `keyframe` is the time of the picture that goes with the hit.

    `evidence` names what matched, the stronger first, such as "speech+pictures". If that is text,
    `text` quotes it and `words` are those in it that the query has. An audio file has no `shot`.
    """

    query: str
    video: str
    start: float
    end: float
    score: float
    keyframe: float | None
    shot: str | None
    evidence: str = ""
    words: str = ""
    text: str = ""


class Searcher:
    """Keeps the indexes and models loaded, so each further query takes milliseconds.

    Conditions on tags need `assign_tags`, which `shotdex.tags.filtering` has. `indexes` stand in
    for the library's: of pictures, and the folder of that of text.
    """

    def __init__(
        self,
        library: Library,
        threads: int | None = None,
        assign_tags: AssignTags | None = None,
        indexes: tuple[VisualSearch | None, Path | None] | None = None,
    ) -> None:
        self.library, self._threads, self._assign_tags = library, threads, assign_tags
        self.pictures, self._text_folder = indexes or _indexes_of(library, threads)
        # In an experiment's collection, names may give the answers away.
        self._names = None if indexes else FileNames(library.catalogue)
        self._last_tagged: tuple[object, set[int]] = None, set()
        folders = (self.pictures and self.pictures.index.folder, self._text_folder)
        self.is_current = all(folder.name == library.state for folder in folders if folder)
        self._shot_table = (
            self.pictures.index.shot_table
            if self.pictures
            else library.require(join_shot_table, "shots")[1]
        )

    @cached_property
    def text(self) -> "TextIndex | None":
        """None if the library has no text, so that searching it loads no text model."""
        if not self._text_folder:
            return None
        from shotdex.text.index import TextIndex

        index = TextIndex(self._text_folder)
        return index if len(index.windows) else None

    def search(
        self,
        topics: Sequence[Topic],
        top: int = 10,
        variety: bool = True,
        conditions: Conditions = _NO_CONDITIONS,
        among: set[str] | None = None,
    ) -> list[Hit]:
        """The `top` hits for each topic, best first. `among` limits them to some video ids."""
        marks = conditions.right or conditions.wrong or conditions.tags or conditions.not_tags
        if not self.pictures and (marks or any(topic.examples for topic in topics)):
            self.library.require(build_search_index, "pictures")
        files = files_in_folders(self.library, conditions)
        videos = None if files is None else set(files.values())
        if among is not None:
            videos = among if videos is None else videos & among
        unseen: Iterator[Scored] = repeat((None, Scale()))
        seen, hits = self.pictures.scores(topics, conditions) if self.pictures else unseen, []
        for topic in topics:
            score_pictures, moments = partial(next, seen), top + _SPARE_MOMENTS
            found, scores = self.candidates(
                topic.text, score_pictures, top, moments, conditions, videos
            )
            penalty = _REPEAT_PENALTY * scores.spread if variety and scores else 0.0
            hits += self._hits(topic.id, found, files, top, penalty)
        return hits

    def candidates(
        self,
        words: str,
        score_pictures: Callable[[], Scored],
        top: int,
        moments: int,
        conditions: Conditions = _NO_CONDITIONS,
        videos: set[str] | None = None,
    ) -> tuple[list[Candidate], Scores | None]:
        """The `top` shots and more, best first, by their pictures and their text."""
        search_text = partial(self._moments, words, conditions.phrases, videos, moments)
        heard, (scores, scale) = self._both(search_text, score_pictures)
        if self._names and words.strip():
            heard = heard + self._names.moments(words, conditions.phrases, videos, moments)
        if conditions.phrases and not heard and not self._text_folder:
            self.library.require(build_text_index, "speech,screen-text")
        with reading(self._shot_table) as table:
            said = list(of_moments(table, heard, scores, scale))
        allowed = None
        if self.pictures and videos is not None:
            allowed = self.pictures.index.keyframes_of(videos)
        kept = shots_meeting(self.library, self._shot_table, conditions.on_shots)
        if conditions.tags or conditions.not_tags:
            tagged = self._tagged(conditions)
            kept = tagged if kept is None else kept & tagged
        shown = [] if conditions.phrases else self._shown(scores, allowed, kept, top)
        return self._meeting(without_repeats(shown + said), conditions, kept), scores

    def _both(
        self, search_text: Callable[[], list["Moment"]], score_pictures: Callable[[], Scored]
    ) -> tuple[list["Moment"], Scored]:
        """Each has a model to load and run, so they go side by side if there is a second thread."""
        if self._threads == 1 or not self._text_folder:
            return search_text(), score_pictures()
        with ThreadPoolExecutor(1) as pool:
            moments, scored = pool.submit(search_text), score_pictures()
            return moments.result(), scored

    def _tagged(self, conditions: Conditions) -> set[int]:
        if not self._assign_tags:
            raise ValueError("to search by tags, give the Searcher `assign_tags`")
        assert self.pictures
        key = (conditions.tags, conditions.not_tags)
        if self._last_tagged[0] != key:
            assign = partial(self._assign_tags, self.library, self.pictures)
            found = set(np.flatnonzero(tagged_shots(assign, *key)).tolist())
            self._last_tagged = key, found
        return self._last_tagged[1]

    def _shown(
        self, scores: Scores | None, allowed: np.ndarray | None, tagged: set[int] | None, top: int
    ) -> list[Candidate]:
        if not self.pictures or not scores:
            return []
        index = self.pictures.index
        if tagged is not None:
            with_tags = np.zeros(len(index.shots), bool)
            with_tags[index.rows_of(np.fromiter(tagged, int))] = True
            allowed = with_tags if allowed is None else with_tags & allowed
        rows, best = scores.best(top + _SPARE_CANDIDATES, top, allowed)
        shots = read_shots(self._shot_table, index.shots[rows].tolist())
        return [
            Candidate(shot.video, shot.start, shot.end, score, shot, row)
            for row, score, shot in zip(rows.tolist(), best.tolist(), shots, strict=True)
        ]

    def _moments(
        self, words: str, phrases: Sequence[str], videos: set[str] | None, count: int
    ) -> list["Moment"]:
        if not words.strip() or not self.text:
            return []
        from shotdex.search.moments import TextQuery

        query = partial(TextQuery, self.text, words)
        for phrase in phrases if len(phrases) > 1 else ():  # a video must have them all
            videos = {moment.video for moment in query(videos).exactly(phrase)}
        quoted = [m for phrase in phrases for m in islice(query(videos).exactly(phrase), count)]
        return quoted if phrases else query(videos).best(count)

    def _meeting(
        self, candidates: Iterable[Candidate], conditions: Conditions, tagged: set[int] | None
    ) -> list[Candidate]:
        kept = [
            found
            for found in candidates
            if not (found.shot and found.shot.id in conditions.wrong)
            if tagged is None
            or (found.shot.number in tagged if found.shot else not conditions.needs_shots)
        ]
        for excluded in conditions.excluded if self.text else ():
            kept = list(self._not_saying(excluded, kept))
        for excluded in conditions.excluded:
            videos = {found.video for found in kept}
            named = self._names.videos_named(excluded, videos) if self._names else ()
            kept = [found for found in kept if found.video not in named]
        return kept

    def _not_saying(self, excluded: str, candidates: list[Candidate]) -> Iterator[Candidate]:
        from shotdex.search.moments import places_of

        assert self.text
        places = places_of(self.text, excluded, {found.video for found in candidates})
        for found in candidates:
            spans = places.get(found.video, ())
            start, end = found.start or 0.0, np.inf if found.end is None else found.end
            if not any(a is None or b is None or (a <= end and start <= b) for a, b in spans):
                yield found

    def _hits(
        self,
        query: str,
        found: list[Candidate],
        files: dict[Path, str] | None,
        top: int,
        penalty: float,
    ) -> list[Hit]:
        paths = self.library.catalogue.paths_by_video({c.video for c in found}, files)
        # Of a video's files, the one whose name matched comes first.
        listed = [
            (c, p)
            for c in found
            for p in sorted(paths[c.video], key=lambda p: not p.endswith(c.text))
        ]
        if not listed:
            return []
        _, numbers = np.unique([path for _, path in listed], return_inverse=True)
        scores = np.array([candidate.score for candidate, _ in listed])
        vectors = self._keyframe_vectors([candidate for candidate, _ in listed])
        picked, lowered = spread(scores, vectors, numbers, top, penalty)
        return [
            self._hit(query, *listed[n], score) for n, score in zip(picked, lowered, strict=True)
        ]

    def _keyframe_vectors(self, candidates: list[Candidate]) -> np.ndarray:
        """Their keyframes' vectors; zero for speech, as a talking head is no repeat."""
        if not self.pictures:
            return np.zeros((len(candidates), 0), np.float32)
        vectors = self.pictures.index.vectors
        looks = np.zeros((len(candidates), vectors.shape[1]), np.float32)
        rows = {
            number: found.row
            for number, found in enumerate(candidates)
            if found.row is not None and found.evidence.startswith((PICTURES, SCREEN_TEXT))
        }
        looks[list(rows)] = vectors.floats(np.array(list(rows.values()), int))
        return looks

    def _hit(self, query: str, found: Candidate, path: str, score: float) -> Hit:
        end = self.library.catalogue.info(found.video).duration if found.end is None else found.end
        keyframe = None
        if self.pictures and found.row is not None:
            keyframe = float(self.pictures.index.times[found.row])
        shot = found.shot.id if found.shot else None
        told = found.evidence, found.words, found.text
        return Hit(query, path, found.start or 0.0, end, score, keyframe, shot, *told)


def _indexes_of(library: Library, threads: int | None) -> tuple[VisualSearch | None, Path | None]:
    text = library.find(build_text_index)
    found = (
        library.find(build_search_index)
        if text
        else library.require(build_search_index, "pictures")
    )
    return found and VisualSearch(*found, threads), text and text[1]
