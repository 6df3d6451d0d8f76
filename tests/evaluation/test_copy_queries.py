from dataclasses import replace

import numpy as np
import pytest

from shotdex.errors import UserError
from shotdex.evaluation.copy_queries.plan import (
    PICTURE_TRANSFORMATIONS,
    SOUND_TRANSFORMATIONS,
    plan_queries,
)
from shotdex.evaluation.copy_queries.render import write_query
from shotdex.evaluation.copy_queries.sound_edits import transform_sound
from shotdex.media.decode import frames
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.probe import probe


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """A reference whose brightness is 40 + 20 a second, and black unrelated footage."""
    folder = tmp_path_factory.mktemp("footage")
    clock = (np.full((36, 64, 3), 40 + 2 * n, np.uint8) for n in range(80))
    hiss = np.random.default_rng(0).normal(0, 0.1, 8 * SOUND_RATE)
    write_video(folder / "clock.mp4", clock, 10, hiss)
    write_video(folder / "black.mp4", np.zeros((50, 36, 64, 3), np.uint8), 10)
    return [folder / "clock.mp4"], [folder / "black.mp4"]


def test_three_types_take_turns_under_every_transformation(footage):
    plans = plan_queries(*footage, 6)
    each = len(PICTURE_TRANSFORMATIONS)
    assert len({plan.name for plan in plans}) == 6 * each
    assert [plan.query_type for plan in plans[::each]] == ["alone", "embedded", "unrelated"] * 2
    assert all((plan.truth is None) == (plan.query_type == "unrelated") for plan in plans)


def test_a_plan_depends_on_the_seed_alone(footage):
    plans = plan_queries(*footage, 3, seed=5)
    assert plans == plan_queries(*footage, 3, seed=5) != plan_queries(*footage, 3, seed=6)


def test_the_truth_says_what_the_file_shows(footage, tmp_path):
    reposts = [plan for plan in plan_queries(*footage, 2) if plan.picture == "repost"]
    plan = replace(reposts[1], sound="mp3")
    write_query(plan, tmp_path / "query.mp4", 96)
    info, truth = probe(tmp_path / "query.mp4"), plan.truth
    assert plan.speed != 1 and info.has_sound and info.height > info.width
    assert info.duration == pytest.approx(plan.duration, abs=0.15)
    for frame in frames(tmp_path / "query.mp4", info):
        level = np.median(frame.grey(96))
        if truth.query_start <= frame.time < truth.query_end:
            source_time = truth.start + (frame.time - truth.query_start) * plan.speed
            assert (level - 40) / 20 == pytest.approx(source_time, abs=0.3)
        else:
            assert level < 10


@pytest.mark.parametrize("picture", PICTURE_TRANSFORMATIONS)
def test_the_same_plan_gives_the_same_file(footage, tmp_path, picture):
    (plan,) = (p for p in plan_queries(*footage, 1, lengths=(1, 1)) if p.picture == picture)
    for name in ("a.mp4", "b.mp4"):
        write_query(plan, tmp_path / name, 96)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()


@pytest.mark.parametrize("name", SOUND_TRANSFORMATIONS)
def test_sound_transformations_change_the_sound_but_keep_its_timing(name):
    rng = np.random.default_rng(0)
    sound = rng.normal(0, 0.1, SOUND_RATE).astype(np.float32)
    changed = transform_sound(name, sound, rng)
    assert np.array_equal(changed, sound) == (name == "unchanged")
    lag = np.abs(np.correlate(changed[:8000], sound[2000:6000])).argmax() - 2000
    assert abs(lag) < 0.005 * SOUND_RATE


def test_mistakes_are_named(footage):
    with pytest.raises(UserError, match="no unrelated video lasts the 6 s"):
        plan_queries(*footage, 1, lengths=(6, 7))
