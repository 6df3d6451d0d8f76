import numpy as np
import pytest

from shotdex.shots.transitions import find_spans

# Steady, cut, the two halves of a gradual transition, a doubtful one, and a blank picture.
TICKS = {
    ".": [1, 0, 0, 0],
    "|": [0, 1, 0, 0],
    "<": [0, 0, 1, 0],
    ">": [0, 0, 0, 1],
    "?": [0.4, 0, 0.3, 0.3],
    "_": [1, 0, 0, 0],
    "!": [0, 1, 0, 0],
}


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ("......", []),
        ("..|..|..", [(2, 2), (5, 5)]),
        ("..<<<.>>>..", [(2, 8)]),
        ("..??????..", []),
        ("..??<>??..", [(2, 7)]),
        (".<<<<>>>><<<<>>>>.", [(1, 8), (9, 16)]),
        ("..<>|..", [(4, 4)]),
        ("..<<<__________>>>..", [(2, 17)]),
        ("..!______|..", [(2, 9)]),
    ],
)
def test_spans(ticks, expected):
    blank = np.array([tick in "_!" for tick in ticks])
    assert find_spans(np.array([TICKS[tick] for tick in ticks], float), blank) == expected
