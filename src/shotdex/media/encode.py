"""Write pictures and sound to a file."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from shotdex.media.audio import sound_frame
from shotdex.media.colour import BT601

SOUND_RATE = 22_050


def write_video(
    path: Path, pictures: Iterable[np.ndarray], frame_rate: int, sound: np.ndarray | None = None
) -> None:
    """Write RGB pictures as H.264, and mono sound at `SOUND_RATE` as AAC."""
    pictures = iter(pictures)
    first = next(pictures)
    with av.open(f"file:{path}", "w") as container:
        video = container.add_stream("libx264", frame_rate, {"preset": "superfast", "crf": "23"})
        encoder = video.codec_context
        encoder.height, encoder.width = (side + side % 2 for side in first.shape[:2])
        encoder.colorspace = BT601  # what the conversion uses, whatever the size
        encoder.thread_count = 1  # the same bytes on any number of cores
        if sound is not None:
            audio = container.add_stream("aac", SOUND_RATE, layout="mono")
            container.mux(audio.encode(sound_frame(sound, SOUND_RATE)) + audio.encode(None))
        for picture in itertools.chain([first], pictures):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(video.encode(None))
