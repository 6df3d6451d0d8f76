import os
import random

import pytest
from media_makers import pan, photo_path, write_video

from shotdex.shots.files import find_shots
from shotdex.shots.keyframes import KeyframeSettings


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("mp4", "libx264"), ("mkv", "libx264"), ("ts", "mpeg2video"), ("avi", "mpeg4"), ("png", None)],
)
def test_a_damaged_file_gives_shots_or_a_reason(tmp_path, suffix, codec):
    path = tmp_path / f"a.{suffix}"
    whole = (
        write_video(path, pan("coffee", 20, (96, 64)), 25, codec) if codec else photo_path("page")
    )
    whole, chance = whole.read_bytes(), random.Random(suffix)
    for _ in range(int(os.environ.get("SHOTDEX_DAMAGE_ROUNDS", 15))):
        damaged = bytearray(whole[: chance.choice([len(whole), chance.randrange(len(whole))])])
        for _ in range(chance.choice([1, 10, 100])):
            # Headers lie at either end.
            place = int(chance.betavariate(0.4, 0.4) * (len(damaged) - 1))
            damaged[place] = chance.randrange(256)
        path.write_bytes(damaged)
        [found] = find_shots([path], KeyframeSettings(), threads=1)
        assert found.shots or found.problem
        assert all(0 <= start <= end for start, end in found.shots)
