"""Seeded damage to small files. Set SHOTDEX_DAMAGE_ROUNDS for a longer hunt."""

import math
import os
import random
from contextlib import suppress

import numpy as np
import pytest
from media_makers import pan, write_video
from PIL import Image

from shotdex.errors import MediaError
from shotdex.library.records import Piece
from shotdex.media import encode
from shotdex.media.audio import read_sound
from shotdex.media.formats import is_still
from shotdex.media.metadata import container_metadata
from shotdex.media.probe import probe
from shotdex.media.subtitles import embedded_subtitles
from shotdex.shots.decoding import decode_piece
from shotdex.shots.tasks import KeyframeSettings, Task

CODECS = {"mpg": "mpeg2video", "avi": "mpeg4", "webm": "libvpx-vp9", "mov": "libx265"}


def make(path):
    pictures = pan("coffee", 20, (64, 48))
    if is_still(path):
        Image.fromarray(pictures[0]).save(path)
    elif codec := CODECS.get(path.suffix[1:]):
        write_video(path, pictures, 25, codec, options={"x265-params": "log-level=0"})
    else:
        encode.write_video(path, pictures, 25, np.sin(np.arange(encode.SOUND_RATE // 2) / 9))
    return path.read_bytes()


def read_everything(path):
    """In this process, where no worker would turn a stray exception into a reason."""
    info = probe(path)
    for start in (0.0, 0.6):
        decoded = decode_piece(Task(path, info, Piece("", start, math.inf, 1), KeyframeSettings()))
        assert all(time < decoded.reached < 10**7 for time in decoded.boundaries)
    if not is_still(path):
        assert np.isfinite(read_sound(path, info, 8000, 0, 1)).all()
        container_metadata(path)
        embedded_subtitles(path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv", *CODECS, "png", "jpg", "tif"])
def test_a_damaged_file_gives_a_result_or_a_reason(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    whole, chance = make(path), random.Random(suffix)
    read_everything(path)
    for _ in range(int(os.environ.get("SHOTDEX_DAMAGE_ROUNDS", 8))):
        damaged = bytearray(whole[: chance.choice([None, None, chance.randrange(1, len(whole))])])
        for _ in range(chance.choice([1, 5, 40])):
            # Headers lie at either end.
            place = int(chance.betavariate(0.4, 0.4) * (len(damaged) - 1))
            damaged[place] = chance.choice([0, 127, 255, chance.randrange(256)])
        path.write_bytes(damaged)
        with suppress(MediaError):
            read_everything(path)
