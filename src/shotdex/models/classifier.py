"""Score pictures for the classes of a pretrained image classifier, such as ResNet-50."""

import json
from collections.abc import Iterable

import numpy as np

from shotdex.models.exports import CLASSIFIER, exported
from shotdex.models.preprocessing import PictureShape
from shotdex.models.runtime import VectorModel
from shotdex.models.source import ModelSource

SHAPE = PictureShape(224, 224, crop=False)


class Classifier:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self.threads = threads
        self.folder = exported(source, CLASSIFIER)

    @property
    def classes(self) -> list[str]:
        """Each class's names, separated by commas."""
        return json.loads((self.folder / "classes.json").read_text())

    def pictures(self, pictures: Iterable[np.ndarray]) -> np.ndarray:
        """(n, classes) values of the output layer, before any softmax, for n RGB arrays."""
        model = VectorModel(self.folder / "classifier.xml", self.threads)
        return model.vectors([SHAPE.fit(rgb)[None]] for rgb in pictures)
