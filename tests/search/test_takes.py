import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shotdex.search.takes import LONGEST_HIT_SECONDS, peaks, span_around
from shotdex.shots.table import Shot


def test_each_event_of_a_take_is_one_moment():
    scores = np.array([0, 5, 9, 8.5, 6, 0, 0.4, 7, 0, 7.2])
    rows = np.array([10, 11, 12, 13, 14, 15, 16, 17, 18, 30])
    assert list(peaks(rows, scores, 1)) == [(2, 12, 13), (9, 30, 30), (7, 17, 17)]


def test_a_moment_reaches_towards_the_keyframes_that_do_not_match():
    take, times = Shot(0, "a", "v", 0, 300), np.array([20, 96, 100, 106, 200.0])
    assert span_around(take, times, 2, 2, 2) == (98, 103)
    assert span_around(take._replace(start=99, end=111), times, 2, 2, 2) == (99, 111)


@given(
    st.floats(0, 1e4), st.floats(12.01, 900), st.lists(st.floats(0, 0.99), min_size=1), st.data()
)
def test_a_moment_holds_its_keyframe_and_lies_in_its_shot(start, length, shares, data):
    shot, times = Shot(0, "a", "v", start, start + length), start + length * np.unique(shares)
    first, row, last = sorted(data.draw(st.integers(0, len(times) - 1)) for _ in range(3))
    begins, ends = span_around(shot, times, row, first, last)
    assert shot.start <= begins <= times[row] <= ends <= shot.end
    assert min(1.4, shot.end - begins) <= ends - begins <= LONGEST_HIT_SECONDS
