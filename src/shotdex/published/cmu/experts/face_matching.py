"""The face-matching expert: eigenfaces, for the faces in a topic's examples.

Only a run that names this expert cuts out faces or compares them.
"""

from typing import Any

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.cmu.experts.keyframes import detect_faces, examples_by_topic
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

EIGENFACES = 50
_MOST_LEARNT = 2000


def plan_face_matching(run: Run) -> Artifact:
    return match_faces(
        part=run.part,
        gallery=project_eigenfaces(part=run.part, boxes=detect_faces(decoded=run.decoded)),
        topics=run.queries,
        keyframes=dict(run.decoded.settings),
    )


@step(".npz", name="eigenfaces")
def project_eigenfaces(job: Job, part: Input, boxes: Input) -> dict[str, np.ndarray]:
    """Each face's `keyframe` and `vector`, with the `mean` face and the eigenfaces as `axes`."""
    from shotdex.features.faces import face_crops
    from shotdex.media.jpeg import from_jpeg

    items = Part(part)
    found = items.features(boxes)
    crops = {n: face_crops(from_jpeg(items.jpeg(n)), b) for n, b in enumerate(found) if b.any()}
    if not crops:
        return {}
    pixels = np.concatenate(list(crops.values()))
    mean, axes = eigenfaces(pixels[:: -(-len(pixels) // _MOST_LEARNT)])
    keyframes = np.repeat(list(crops), list(map(len, crops.values())))
    return {"keyframe": keyframes, "vector": (pixels - mean) @ axes.T, "mean": mean, "axes": axes}


@step(".npz", name="face_match_scores", axes=("topic", "item"))
def match_faces(
    job: Job, part: Input, gallery: Input, topics: Input, keyframes: dict[str, Any]
) -> dict[str, np.ndarray]:
    """Minus the distance of an item's nearest face to the largest face of any example picture."""
    from shotdex.features.faces import face_crops, find_faces

    items, known = Part(part), dict(gallery.load())
    scores = np.full((len(topics.load()), len(items.items)), -np.inf, np.float32)
    for row, pictures in zip(scores, examples_by_topic(topics, keyframes), strict=True):
        for rgb in pictures if known else ():
            for crop in face_crops(rgb, find_faces(rgb)[:1]):
                offsets = known["vector"] - known["axes"] @ (crop - known["mean"])
                owners = items.item_of[known["keyframe"]]
                np.maximum.at(row, owners, -np.linalg.norm(offsets, axis=1))
    return {"face-match": scores}


def eigenfaces(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of (faces, pixels), and the directions in which they vary most, as rows."""
    mean = pixels.mean(axis=0, dtype=np.float32)
    _, spreads, axes = np.linalg.svd(pixels - mean, full_matrices=False)
    return mean, axes[spreads > 1][:EIGENFACES]
