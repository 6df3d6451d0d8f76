"""Face and anchor experts, whose lists are the same for every topic."""

from itertools import pairwise

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.cmu.experts.keyframes import (
    COLUMNS,
    describe_keyframe_appearance,
    detect_faces,
)
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

# Two keyframes show one camera set-up if their colour moments and their faces' boxes differ by
# less than these, on average.
_SAME_COLOURS, _SAME_PLACE = 0.04, 0.06


def plan_people(run: Run) -> Artifact:
    decoded = run.decoded
    return score_faces_and_anchors(
        part=run.part,
        boxes=detect_faces(decoded=decoded),
        features=describe_keyframe_appearance(decoded=decoded),
    )


@step(".npz", name="face_and_anchor_scores", axes=("item",))
def score_faces_and_anchors(
    job: Job, part: Input, boxes: Input, features: Input
) -> dict[str, np.ndarray]:
    """`face` is the share of the picture that faces cover; `anchor` counts a set-up's returns."""
    items = Part(part)
    area, returns = np.zeros((2, len(items.keyframes)))
    if items.keyframes:
        found, colours = items.features(boxes), items.features(features)[:, COLUMNS["colour"]]
        area = (found[..., 2] * found[..., 3]).sum(axis=1)
        shots = np.cumsum([0, *(a.shot != b.shot for a, b in pairwise(items.keyframes))])
        with_face = np.flatnonzero(area)
        for rows in np.split(
            with_face, np.flatnonzero(np.diff(items.video_numbers[with_face])) + 1
        ):
            returns[rows] = recurrences(shots[rows], found[rows, 0], colours[rows])
    return {
        name: items.best_per_item(np.where(scores > 0, scores, -np.inf))
        for name, scores in {"face": area, "anchor": returns}.items()
    }


def recurrences(shots: np.ndarray, boxes: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """For each of a video's keyframes with a face: how often the video returns to its set-up.

    Alike shots in a row are one visit, so a long interview with jump cuts is no anchor.
    """
    returns = np.zeros(len(shots))
    for n, (box, colour) in enumerate(zip(boxes, colours, strict=True)):
        near = np.flatnonzero(np.abs(boxes - box).mean(axis=1) < _SAME_PLACE)
        alike = near[np.abs(colours[near] - colour).mean(axis=1) < _SAME_COLOURS]
        returns[n] = np.count_nonzero(np.diff(shots[alike]) > 1)
    return returns
