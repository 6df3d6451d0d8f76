"""Find and read lines of text in a picture, with the models in RapidOCR's wheel."""

import re
from typing import Any, NamedTuple

import numpy as np

_MIN_CHARACTERS = 2
_LOST_SPACE = re.compile(r"(?<=\d)(?=[A-Za-z]{4})")  # as in 4ENGINES


class Line(NamedTuple):
    text: str
    confidence: float


class TextReader:
    """Runs each picture on one thread; several threads may share one reader."""

    def __init__(self) -> None:
        self._finder, self._reader = _engine(finds=True), _engine(finds=False)

    def boxes(self, rgb: np.ndarray) -> list[np.ndarray]:
        """The four corners of each likely line, in reading order."""
        found = getattr(self._finder(np.ascontiguousarray(rgb[..., ::-1])), "boxes", None)
        # A square is one character at most, and usually an eye or a wheel.
        return [box for box in (() if found is None else found) if _elongation(box) > 1.3]

    def read(self, rgb: np.ndarray, boxes: list[np.ndarray], most: int) -> list[Line]:
        """The lines in the `most` largest boxes, in their order."""
        from rapidocr.utils.process_img import get_rotate_crop_image

        largest = sorted(range(len(boxes)), key=lambda n: -np.prod(_sides(boxes[n])))[:most]
        bgr, lines = np.ascontiguousarray(rgb[..., ::-1]), []
        for number in sorted(largest):
            result = self._reader(get_rotate_crop_image(bgr, boxes[number].astype(np.float32)))
            for text, confidence in zip(result.txts or (), result.scores or (), strict=False):
                if sum(map(str.isalnum, text)) >= _MIN_CHARACTERS:
                    lines.append(
                        Line(" ".join(_LOST_SPACE.sub(" ", text).split()), float(confidence))
                    )
        return lines


def _engine(finds: bool) -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.use_det": finds,
            "Global.use_rec": not finds,
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.log_level": "error",
            "Det.limit_type": "max",  # never enlarge
            "Det.limit_side_len": 1280,
            "Rec.rec_img_shape": [3, 48, 96],  # pad short lines less
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def _sides(box: np.ndarray) -> tuple[float, float]:
    return float(np.linalg.norm(box[1] - box[0])), float(np.linalg.norm(box[3] - box[0]))


def _elongation(box: np.ndarray) -> float:
    return max(_sides(box)) / max(min(_sides(box)), 1)
