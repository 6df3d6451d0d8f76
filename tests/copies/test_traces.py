"""How rows become a timeline and a verdict."""

from pathlib import Path

import pytest

from shotdex.copies.detector import Copy
from shotdex.copies.edits import OTHER_PICTURES
from shotdex.copies.traces import traces_of
from shotdex.media.info import MediaInfo

CLIP = Path("clip.mp4")


@pytest.fixture
def trace(detector):
    paths = {path.stem: path for path in detector.catalogue.videos_by_path()}

    def make(*rows):
        copies = [
            Copy(CLIP, start, end, paths[name], 0.0, end - start, score, evidence, edits)
            for name, start, end, score, evidence, edits in rows
        ]
        return traces_of(detector, {CLIP: MediaInfo("video", 20.0)}, copies)[0]

    return make


def test_overlaps_get_lanes_and_count_once(trace):
    found = trace(
        ("cat", 0.2, 6, 0.99, "picture", ("mirrored",)),
        ("long", 0.2, 6, 0.7, "picture", ()),
        ("news", 5.8, 10, 0.9, "picture", ()),
        ("fixed", 8, 12, 0.8, "picture", ()),
        ("dark", 12, 16, 0.4, "picture", ()),
        ("slide", 15, 20, 0.3, "sound", (OTHER_PICTURES,)),
    )
    assert [(s.copy.video.stem, s.lane, s.is_repeat) for s in found.stretches] == [
        ("long", 0, False),
        ("cat", 1, True),
        ("news", 0, False),
        ("fixed", 1, False),
        ("slide", 2, False),
    ]
    assert found.gaps == [(12, 20)]
    assert found.verdict == (
        "12.0 of its 20.0 s are in the library, in 4 files. "
        "Sound from the library runs under other pictures for 5.0 s."
    )


def test_a_weak_candidate_is_no_source(trace):
    found = trace(("dark", 0, 20, 0.4, "picture", ()))
    assert (found.verdict, found.gaps) == ("No source in the library.", [(0, 20)])
