"""The commercial expert: quick cutting between black frames. Its list is the same for any topic."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.shots.table import read_shots
from shotdex.store.artifacts import Artifact
from shotdex.store.database import reading
from shotdex.store.jobs import Input, Job

WINDOW_SECONDS = 30.0
SPOT_SECONDS = (8.0, 65.0)

_BLACK_LEVEL = 24
# A black sample compresses to far less than this, so larger ones need no decoding.
_BLACK_BYTES = 700


def plan_commercials(run: Run) -> Artifact:
    return detect_commercials(part=run.part, decoded=run.decoded)


@step(".npz", name="commercial_scores", axes=("item",))
def detect_commercials(job: Job, part: Input, decoded: Input) -> dict[str, np.ndarray]:
    items = Part(part).items
    cuts: dict[str, list[float]] = defaultdict(list)
    blacks: dict[str, list[float]] = defaultdict(list)
    for shot in read_shots(part.source("shots").path):
        cuts[shot.video] += [shot.start] if shot.start > 0 else []
    for batch, live in job.library.batches.items():
        for video, time in black_samples(decoded.of(batch).path):
            blacks[video] += [time] if video in live else []
    evidence = {video: (np.sort(cuts[video]), np.sort(blacks[video])) for video in cuts}
    scores = np.array(
        [
            commercial_score((item.start + item.end) / 2, *evidence[item.video])
            if item.video in evidence
            else 0
            for item in items
        ]
    )
    return {"commercial": np.where(scores > 0, scores, -np.inf)}


def commercial_score(time: float, cuts: np.ndarray, blacks: np.ndarray) -> float:
    """Cuts a second around `time`, plus 1 if black frames enclose it in a spot's length.

    `cuts` and `blacks` are a video's times, in order.
    """
    first, last = np.searchsorted(cuts, [time - WINDOW_SECONDS / 2, time + WINDOW_SECONDS / 2])
    after = np.searchsorted(blacks, time)
    length = blacks[after] - blacks[after - 1] if 0 < after < len(blacks) else np.inf
    return float((last - first) / WINDOW_SECONDS + (SPOT_SECONDS[0] <= length <= SPOT_SECONDS[1]))


def black_samples(decoded: Path) -> list[tuple[str, float]]:
    from shotdex.media.jpeg import from_jpeg

    with reading(decoded) as database:
        query = "SELECT video, time, jpeg FROM samples WHERE length(jpeg) < ?"
        small = database.execute(query, [_BLACK_BYTES])
        return [
            (video, time) for video, time, jpeg in small if from_jpeg(jpeg).max() < _BLACK_LEVEL
        ]
