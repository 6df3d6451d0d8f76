import numpy as np
import pytest

from shotdex.media.audio import read_sound
from shotdex.media.decode import frames
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.probe import probe


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("start", [0.0, 5.0])
def test_a_beep_is_heard_when_its_flash_is_seen(tmp_path, suffix, start):
    path, time = tmp_path / f"beep.{suffix}", np.arange(8 * SOUND_RATE) / SOUND_RATE
    pictures = [np.full((16, 16, 3), 255 * (n == 60), np.uint8) for n in range(80)]
    write_video(path, pictures, 10, np.sin(time * 4000) * (abs(time - 6.1) < 0.1))
    info = probe(path)
    flash = max(frames(path, info), key=lambda frame: frame.grey(16).mean()).time
    sound = read_sound(path, info, 8000, start, 10.0)
    assert len(sound) == (10 - start) * 8000
    assert start + np.argmax(abs(sound) > 0.3) / 8000 == pytest.approx(flash, abs=0.03)


def test_a_file_without_sound_is_silent(tmp_path):
    write_video(tmp_path / "mute.mp4", np.zeros((5, 16, 16, 3), np.uint8), 5)
    sound = read_sound(tmp_path / "mute.mp4", probe(tmp_path / "mute.mp4"), 100, 0, 1)
    assert sound.tolist() == [0] * 100
