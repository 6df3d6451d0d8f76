"""What is known of a file before it is decoded."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class MediaInfo:
    """`duration` is in seconds, as the file claims it; a still lasts no time.

    `width` and `height` are those of the first picture as it is shown: upright, in square pixels.
    `recorded` is ISO 8601, from a bare year to a time with its zone. It and `camera` are empty if
    the file does not tell them. `codec` is that of the pictures, if there are any, as in "h264".
    """

    kind: Literal["video", "still", "audio"]
    duration: float
    width: int = 0
    height: int = 0
    frame_rate: float = 0.0
    has_sound: bool = False
    seekable: bool = True
    recorded: str = ""
    camera: str = ""
    codec: str = ""
