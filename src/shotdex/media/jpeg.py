"""Keyframes and thumbnails are stored as JPEG."""

import cv2
import numpy as np


def to_jpeg(rgb: np.ndarray, quality: int = 88) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def thumbnail(jpeg: bytes, long_side: int) -> bytes:
    rgb = from_jpeg(jpeg)
    scale = min(1.0, long_side / max(rgb.shape))
    size = [max(1, round(side * scale)) for side in rgb.shape[1::-1]]
    return to_jpeg(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), quality=70)


def from_jpeg(jpeg: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def is_jpeg(data: bytes) -> bool:
    return bool(data) and from_jpeg(data).ndim == 3
