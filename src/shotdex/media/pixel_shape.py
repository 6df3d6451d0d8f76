"""Follow the shape of a stream's pixels, which a broadcast changes between 4:3 and 16:9."""

from collections import deque
from collections.abc import Iterable, Iterator

import av
from av.video.stream import VideoStream

# A shape beyond this is a fault in the header.
_WIDEST = 8


class PixelShapes:
    """Only the decoder tells the shape, and it runs ahead of the picture that is shown.

    A change comes with a key frame, so the shape is noted for each of those as it is decoded.
    A key frame just before the change may get the new shape, which is a frame or two early.
    """

    def __init__(self, stream: VideoStream) -> None:
        self._decoder = stream.codec_context
        self._first_coded = self._coded()
        # The container's word prevails, but it is only about the start.
        self._declared = self._shown = _credible(float(stream.sample_aspect_ratio or 0))
        self._waiting: deque[float] = deque()

    def noted(self, decoded: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        for picture in decoded:
            if picture.key_frame:
                self._waiting.append(self._coded())
            yield picture

    def of(self, picture: av.VideoFrame) -> float:
        """A pixel's width over its height. Ask once for each noted picture, in order."""
        if picture.key_frame and self._waiting:
            coded = self._waiting.popleft()
            is_as_first = coded == self._first_coded or (self._declared and not self._first_coded)
            self._shown = self._declared if is_as_first else coded
        return self.current

    @property
    def current(self) -> float:
        return self._shown or 1.0

    def _coded(self) -> float:
        return _credible(float(self._decoder.sample_aspect_ratio or 0))


def _credible(shape: float) -> float:
    return shape if 1 / _WIDEST <= shape <= _WIDEST else 0.0
