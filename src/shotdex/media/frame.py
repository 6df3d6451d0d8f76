"""One decoded picture, and the views of it that later stages ask for."""

from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from shotdex.media.tonemap import HLG, PQ, tone_map

_PLANAR_8_BIT = frozenset(
    f"yuv{j}{sampling}p" for j in ("", "j") for sampling in ("420", "422", "444", "411", "410")
)
_PLANAR_10_BIT = frozenset(f"yuv{sampling}p10le" for sampling in ("420", "422", "444"))
_PLANAR = _PLANAR_8_BIT | _PLANAR_10_BIT
_FULL_RANGE = 2
_STRETCH_VIDEO_RANGE = np.clip((np.arange(256) - 16) * 255 / 219 + 0.5, 0, 255).astype(np.uint8)


class Display:
    """How a stream's stored pictures are shown: pixel shape, turn and mirroring."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float = 1.0) -> None:
        self.pixel_aspect = pixel_aspect
        self.transposed = False
        self._row_step = self._column_step = 1
        if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
            self.transposed = abs(b) > abs(a)
            across, down = (c, b) if self.transposed else (a, d)
            self._column_step, self._row_step = (-1 if across < 0 else 1), (-1 if down < 0 else 1)
        # Setting a scaler up costs more than using it, so each output shape keeps its own.
        self._scalers: dict[tuple[int, int, str], VideoReformatter] = {}

    def convert(
        self, frame: av.VideoFrame, size: tuple[int, int], pixel_format: str
    ) -> av.VideoFrame:
        scaler = self._scalers.setdefault((*size, pixel_format), VideoReformatter())
        return scaler.reformat(frame, *size, pixel_format, interpolation="AREA", threads=1)

    def upright(self, pixels: np.ndarray) -> np.ndarray:
        turned = pixels.swapaxes(0, 1) if self.transposed else pixels
        return np.ascontiguousarray(turned[:: self._row_step, :: self._column_step])


@dataclass(slots=True, eq=False)
class Frame:
    """A picture that a player shows from `time` for `duration` seconds.

    `after_gap` says that the frames just before it were skipped.
    """

    _stored: av.VideoFrame
    time: float
    duration: float
    _display: Display
    after_gap: bool = False
    _planes: tuple[np.ndarray, ...] | None = None

    @property
    def is_key(self) -> bool:
        """Whether decoding can start here."""
        return self._stored.key_frame

    def yuv(self) -> tuple[np.ndarray, ...]:
        """Read-only planes of 8 or 10 bits, as stored: neither turned nor tone-mapped."""
        if self._planes is None:
            stored = self._stored
            if stored.format.name not in _PLANAR:
                stored = self._display.convert(stored, (stored.width, stored.height), "yuv420p")
            dtype = np.uint16 if stored.format.name in _PLANAR_10_BIT else np.uint8
            self._planes = tuple(_view(plane, dtype) for plane in stored.planes)
        return self._planes

    def rgb(self, long_side: int) -> np.ndarray:
        """Upright (rows, columns, 3) uint8 with square pixels, shrunk to fit `long_side`."""
        transfer, size = self._stored.color_trc, self._size(long_side)
        if transfer in (PQ, HLG):
            signal = self._display.convert(self._stored, size, "rgb48le").to_ndarray()
            return self._display.upright(tone_map(signal, transfer))
        return self._display.upright(
            self._display.convert(self._stored, size, "rgb24").to_ndarray()
        )

    def grey(self, long_side: int) -> np.ndarray:
        """Like `rgb`, but brightness alone, and several times cheaper."""
        stored = self._stored
        if stored.color_trc in (PQ, HLG) or stored.format.name not in _PLANAR:
            return cv2.cvtColor(self.rgb(long_side), cv2.COLOR_RGB2GRAY)
        luma = _eight_bits(shrink(self.yuv()[0], self._size(long_side)))
        if stored.color_range != _FULL_RANGE:
            luma = cv2.LUT(luma, _STRETCH_VIDEO_RANGE)
        return self._display.upright(luma)

    def _size(self, long_side: int) -> tuple[int, int]:
        width, height = self._stored.width * self._display.pixel_aspect, self._stored.height
        scale = min(1.0, long_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


def shrink(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize to (width, height) without aliasing; halving is OpenCV's fast path."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


def sample(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A grid of (width, height) of a plane's pixels, in 8 bits. The others are never read."""
    if len(plane) >= 2 * size[1]:
        plane = plane[::2]  # one field, as the two of an interlaced frame may straddle a cut
    return _eight_bits(cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST_EXACT))


def _eight_bits(plane: np.ndarray) -> np.ndarray:
    return plane if plane.dtype == np.uint8 else cv2.convertScaleAbs(plane, alpha=0.25)


def _view(plane: VideoPlane, dtype: type[np.unsignedinteger]) -> np.ndarray:
    strides = (plane.line_size, np.dtype(dtype).itemsize)
    return np.ndarray((plane.height, plane.width), dtype, plane, 0, strides)
