"""What the picture experts measure on every keyframe, and on a topic's examples."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from shotdex.methods.keyframes import describe
from shotdex.methods.steps import step
from shotdex.search.queries import load_topics
from shotdex.shots.stored import keyframe_jpegs
from shotdex.store.jobs import Input, Job

# The three features are measured in one job, and stored side by side.
COLUMNS = {"colour": slice(0, 150), "texture": slice(150, 258), "edge": slice(258, 330)}


def appearance(rgb: np.ndarray) -> np.ndarray:
    from shotdex.features.colour_moments import colour_feature
    from shotdex.features.edges import edge_feature
    from shotdex.features.gabor import gabor_feature

    return np.concatenate([colour_feature(rgb), gabor_feature(rgb), edge_feature(rgb)])


@step(".npy", scope="batch", name="appearance", axes=("keyframe", "feature"))
def describe_keyframe_appearance(job: Job, decoded: Input) -> np.ndarray:
    return describe(keyframe_jpegs(decoded.path), appearance, COLUMNS["edge"].stop)


@step(".npy", scope="batch", name="faces", axes=("keyframe", "face", "coordinate"))
def detect_faces(job: Job, decoded: Input) -> np.ndarray:
    from shotdex.features.faces import MOST_FACES, find_faces

    return describe(keyframe_jpegs(decoded.path), find_faces, (MOST_FACES, 4))


def examples_by_topic(topics: Input, keyframes: dict[str, Any]) -> Iterator[list[np.ndarray]]:
    """For each topic, the RGB keyframes of all its examples."""
    from shotdex.search.examples import example_pictures

    for topic in load_topics(topics):
        yield [rgb for example in topic.examples for rgb in example_pictures(example, keyframes)]
