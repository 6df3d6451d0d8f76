"""One part of a collection (training, validation or test): the items that a run ranks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from shotdex.errors import UserError
from shotdex.methods.given import GIVEN
from shotdex.methods.names import FileNames
from shotdex.methods.steps import ITEMS, step
from shotdex.shots.stored import keyframe_jpeg
from shotdex.shots.table import read_keyframes, read_shots
from shotdex.store.jobs import Input, Job

# TRECVID names keyframes after their shot: shot42_1_RKF.jpg, shot42_1_NRKF_2.jpg.
KEYFRAME_ENDING = re.compile(r"[._]N?RKF.*", re.IGNORECASE)


class Member(NamedTuple):
    """A file of a part. `batches` are there so that a part changes when its videos move batch."""

    file: str
    video: str
    whole: bool
    batches: list[str]
    id: str = ""


class Item(NamedTuple):
    """A shot, or a whole file. `video` is the library's id for the file's content."""

    id: str
    file: str
    video: str
    start: float
    end: float


class PartKeyframe(NamedTuple):
    """`item` indexes the part's items; `row` the matrices of `batch`."""

    item: int
    video: str
    shot: str
    time: float
    batch: str
    row: int


def whole_file_ids(files: list[str]) -> dict[str, str]:
    """A file's stem, or its whole name where stems clash. Run files allow no spaces."""
    stems = {file: PurePosixPath(file).stem for file in files}
    counts = Counter(stems.values())
    return {
        file: "_".join((KEYFRAME_ENDING.sub("", stem) if counts[stem] == 1 else file).split())
        for file, stem in stems.items()
    }


@step(".json", name=ITEMS)
def list_items(job: Job, members: Input, shots: Input) -> dict[str, Any]:
    shots_of, keyframes_of = defaultdict(list), defaultdict(list)
    for shot in read_shots(shots.path):
        shots_of[shot.video].append(shot)
    for keyframe in read_keyframes(shots.path):
        keyframes_of[keyframe.shot].append(keyframe)

    numbers: dict[str, int] = {}
    items: list[Item] = []
    keyframes: list[PartKeyframe] = []
    files: dict[str, list[int]] = {}
    for member in map(Member._make, members.load()):
        found = shots_of[member.video]
        duration = max(
            (s.end for s in found), default=job.library.catalogue.info(member.video).duration
        )
        spans = [(shot.id, shot.start, shot.end, [shot]) for shot in found]
        if member.whole:
            spans = [(member.id, 0.0, duration, found)]
        files[member.file] = []
        for name, start, end, inside in spans:
            is_new = name not in numbers
            if is_new:
                numbers[name] = len(items)
                items.append(Item(name, member.file, member.video, start, end))
            files[member.file].append(numbers[name])
            if is_new or member.whole:  # a shot's second keyframe, not a video's second path
                keyframes += [
                    PartKeyframe(numbers[name], shot.video, shot.id, k.time, k.batch, k.row)
                    for shot in inside
                    for k in keyframes_of[shot.number]
                ]
    return {"items": items, "keyframes": keyframes, "files": files}


class Part:
    """Items and their keyframes, in the order of file names and then time.

    `item_of` and `times` are arrays with an entry for each keyframe.
    """

    def __init__(self, source: Input) -> None:
        stored = source.load()
        self.items = list(map(Item._make, stored["items"]))
        self.keyframes = list(map(PartKeyframe._make, stored["keyframes"]))
        self.files: dict[str, list[int]] = stored["files"]
        self.item_of = np.array([keyframe.item for keyframe in self.keyframes], np.int64)
        self.times = np.array([keyframe.time for keyframe in self.keyframes], np.float64)
        self.decoded = source.source("shots").source("decoded")

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each item's place in `items`, by its id."""
        return {item.id: number for number, item in enumerate(self.items)}

    @cached_property
    def videos(self) -> set[str]:
        return {item.video for item in self.items}

    @cached_property
    def file_numbers(self) -> np.ndarray:
        """For each item, a number that rises from one file to the next."""
        changes = (a.file != b.file for a, b in pairwise(self.items))
        return np.cumsum([0, *changes])[: len(self.items)]

    @cached_property
    def video_numbers(self) -> np.ndarray:
        """For each keyframe, a number that rises from one file to the next."""
        keys = [(keyframe.video, self.items[keyframe.item].file) for keyframe in self.keyframes]
        return np.cumsum([0, *(a != b for a, b in pairwise(keys))])[: len(keys)]

    def features(self, source: Input) -> np.ndarray:
        """(keyframes, ...) from a per-batch .npy with a row a keyframe, or from given features."""
        if source.artifact.is_of(GIVEN):
            return self._given_features(source.load()["path"])
        by_batch = defaultdict(list)
        for number, keyframe in enumerate(self.keyframes):
            by_batch[keyframe.batch].append((number, keyframe.row))
        gathered = np.empty((0, 0), np.float32)
        for batch, pairs in by_batch.items():
            numbers, rows = np.array(pairs).T
            block = source.of(batch).load()[rows]
            if not len(gathered):
                dtype = np.float32 if block.dtype == np.float16 else block.dtype
                gathered = np.empty((len(self.keyframes), *block.shape[1:]), dtype)
            gathered[numbers] = block
        return gathered

    def jpeg(self, keyframe: int) -> bytes:
        stored = self.keyframes[keyframe]
        return keyframe_jpeg(self.decoded.of(stored.batch).path, stored.row)

    def best_per_item(self, scores: np.ndarray) -> np.ndarray:
        """(items,) from (keyframes,); minus infinity for an item without keyframes."""
        best = np.full(len(self.items), -np.inf)
        np.maximum.at(best, self.item_of, scores)
        return best

    def ranking(self, scores: np.ndarray, depth: int) -> list[tuple[str, float]]:
        """The best `depth` items with finite (items,) scores; ties keep the items' order."""
        if np.shape(scores) != (len(self.items),):
            raise UserError(f"expected a score for each of {len(self.items)} items")
        order = np.argsort(-np.asarray(scores, np.float64), kind="stable")[:depth]
        return [(self.items[n].id, float(scores[n])) for n in order if np.isfinite(scores[n])]

    def locate(
        self,
        file: str | None,
        shot: str | None = None,
        start: float | None = None,
        end: float | None = None,
        where: str = "",
    ) -> list[int]:
        """The items that a row of a table names; none if they are not in this part.

        A span names the items that it covers half of, or that cover half of it.
        """
        if shot in self.numbers:
            return [self.numbers[str(shot)]]
        name = file and self._names.find(file, where)
        inside = self.files[name] if name else []
        if shot is not None:  # a shot's number within its file, from 1
            return inside[int(shot) - 1 : int(shot)] if shot.isdecimal() else []
        if start is None and end is None:
            return inside
        start, end = start or 0.0, math.inf if end is None else end
        return [n for n in inside if _mostly_overlaps(self.items[n], start, end)]

    def texts(self, transcripts: Input) -> list[str]:
        """What is said during each item, from a collection's given transcripts."""
        said: list[list[str]] = [[] for _ in self.items]
        for file, text, start, end in self._cues(transcripts):
            for n in self.files[file]:
                item = self.items[n]
                if start is None or (start <= item.end and item.start < (end or math.inf)):
                    said[n].append(text)
        return [" ".join(texts) for texts in said]

    def _cues(self, transcripts: Input) -> Iterator[tuple[str, str, float | None, float | None]]:
        for file, cues in transcripts.load().items():
            if file in self.files:
                yield from ((file, *cue) for cue in cues)

    @cached_property
    def _names(self) -> FileNames:
        return FileNames(self.files)

    def _given_features(self, path: str) -> np.ndarray:
        try:
            with np.load(path) as stored:
                ids, vectors = stored["ids"].astype(str).tolist(), stored["vectors"]
            if len(ids) != len(vectors) or not np.isfinite(vectors).all():
                raise ValueError
        except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
            wanted = "`ids` (text, not objects) and as many `vectors` of finite numbers"
            raise UserError(f"{path} must be a .npz file with the arrays {wanted}") from None
        rows = {n: row for row, name in enumerate(ids) for n in self.locate(name, where=path)}
        rows |= {self.numbers[name]: row for row, name in enumerate(ids) if name in self.numbers}
        if lacking := sorted(set(self.item_of.tolist()) - rows.keys()):
            first = self.items[lacking[0]].id
            raise UserError(f"{path} has no vector for {len(lacking)} items, such as {first}")
        return vectors[[rows[item] for item in self.item_of.tolist()]].astype(np.float32)


def _mostly_overlaps(item: Item, start: float, end: float) -> bool:
    shared = min(item.end, end) - max(item.start, start)
    return shared >= min(item.end - item.start, end - start) / 2
