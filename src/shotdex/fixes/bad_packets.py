"""Ogg files that were read only up to their first bad packet, of which recorders write many."""

from pathlib import Path

import av

from shotdex.fixes.declaring import OlderVideo, fix
from shotdex.media.container import open_container, read_packets
from shotdex.shots.stages import detect_shots_and_keyframes
from shotdex.text.stages import transcribe_speech
from shotdex.workers import isolated, progressed


@fix(1, detect_shots_and_keyframes)
@fix(1, transcribe_speech)
def was_given_up_early(video: OlderVideo) -> bool:
    return video.info.kind != "still" and isolated(f"{__name__}:goes_on_past_an_error", video.path)


def goes_on_past_an_error(path: Path) -> bool:
    with open_container(path) as container:
        if container.format.name != "ogg":
            return False
        try:
            for _ in container.demux():
                progressed()
        except (av.FFmpegError, IndexError):
            return next(read_packets(container, *container.streams), None) is not None
    return False
