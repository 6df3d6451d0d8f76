import itertools

import numpy as np
import pytest
from copy_footage import cut, film, tune
from hypothesis import given
from hypothesis import strategies as st

from shotdex.copies.confirm import Placed, align
from shotdex.copies.edits import Edits
from shotdex.copies.evidence import Evidence
from shotdex.copies.findings import Findings, KeptFindings
from shotdex.copies.fingerprints import Tally
from shotdex.copies.footage import Footage, held, inside_borders
from shotdex.copies.insets import find_insets
from shotdex.copies.landmarks import RATE, STEPS_PER_SECOND, echoes, library_landmarks, query_pairs
from shotdex.copies.regions import describe_boxes, reoriented
from shotdex.copies.registration import overlap_of
from shotdex.copies.spans import Span
from shotdex.copies.timing import Line, runs
from shotdex.copies.views import ORIENTATIONS
from shotdex.evaluation.copy_queries.plan import SOUND_TRANSFORMATIONS
from shotdex.evaluation.copy_queries.sound_edits import transform_sound
from shotdex.media.audio import filter_sound
from shotdex.media.encode import SOUND_RATE

TURNS = [np.asarray, np.fliplr, lambda p: np.rot90(p, -1), np.rot90, lambda p: np.rot90(p, 2)]


@pytest.mark.parametrize(("orientation", "turn"), list(zip(ORIENTATIONS, TURNS, strict=True)))
def test_reorienting_a_descriptor_is_the_same_as_turning_the_picture(orientation, turn):
    def described(picture):
        return describe_boxes(Footage.of([(0.0, picture)]), [(0, (0, 0, *picture.shape[::-1]))])

    picture = film("astronaut", 1)[0, :80, :80, 1]
    expected, found = described(turn(picture)), reoriented(described(picture), orientation)
    assert found.descriptors[0] @ expected.descriptors[0] > 0.99
    assert found.boxes == pytest.approx(expected.boxes)


def test_borders_and_insets_are_found():
    inner, outer = film("astronaut", 1)[:, ::2, ::2, 1], film("china", 1)[..., 1]
    assert inside_borders(np.pad(inner, ((0, 0), (9, 20), (30, 0)))) == (30, 9, 158, 81)
    outer[:, 20:92, 100:228] = inner
    assert find_insets(outer)[0] == pytest.approx((100, 20, 228, 92), abs=1)


def test_a_picture_is_repeated_only_while_it_is_held():
    times = [time for time, _ in held([(0.0, None), (0.4, None), (1.4, None)], 0, 1.5)]
    assert times == pytest.approx([0, 0.4, 0.4 + 1 / 3, 0.4 + 2 / 3, 1.4])


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=12))
def test_a_run_has_the_highest_sum_of_any_stretch(gains):
    best = max(sum(gains[a:b]) for a, b in itertools.combinations(range(len(gains) + 1), 2))
    found = [sum(gains[run]) for run in runs(np.array(gains), longest_gap=12)]
    assert found == ([best] if best > 0 else [])


def at_landmark_rate(sound):
    """The filter chain resamples to the rate it is told, so tell it that the sound is faster."""
    return filter_sound(sound, RATE, ("asetrate", str(SOUND_RATE)))


@pytest.mark.parametrize("name", SOUND_TRANSFORMATIONS)
def test_transformed_sound_is_found_at_its_offset(name):
    landmarks = np.sort(library_landmarks(at_landmark_rate(tune(30, 0)), start=100.0))
    query = transform_sound(name, cut(tune(30, 0), 7.1, 13, SOUND_RATE), np.random.default_rng(0))
    (echo,) = echoes(query_pairs(at_landmark_rate(query)), landmarks)
    assert echo.lag / STEPS_PER_SECOND == pytest.approx(107.1, abs=0.05)


def test_other_music_silence_and_a_test_tone_are_not_found():
    tone = np.sin(np.arange(10 * RATE) * 2 * np.pi * 997 / RATE).astype(np.float32)
    quiet = np.zeros(10 * RATE, np.float32)
    sound = np.concatenate([at_landmark_rate(tune(60, 0)), quiet, tone])
    landmarks = np.sort(library_landmarks(sound, 0.0))
    for query in (at_landmark_rate(tune(30, 1)), quiet, tone):
        assert list(echoes(query_pairs(query), landmarks)) == []


def test_kept_findings_forget_a_removed_video_and_pass_over_damage(tmp_path):
    tallies = {video: Tally(video, 1, 0) for video in ("kept", "removed", "damaged")}
    span = Span(0, 1, 2, 3, 0.7, Evidence(3, *[0.5] * 9), True, Edits(of_query=("inset",)))
    findings = KeptFindings(tmp_path, tallies)
    findings.save("damaged", Findings({}))
    next(tmp_path.iterdir()).write_text("[{")
    findings.save("kept", Findings({"removed": [span], "damaged": [span]}))
    findings.save("removed", Findings({"kept": [span]}))
    del tallies["removed"]
    assert KeptFindings(tmp_path, tallies).load() == {"kept": Findings({"damaged": [span]})}
    texts = [path.read_text() for path in tmp_path.iterdir()]
    assert len(texts) == 2 and "removed" not in "".join(texts)


def test_a_placement_that_fits_only_one_frame_is_mended_by_the_others():
    names = ("astronaut", "china", "coins", "chelsea", "camera", "coffee")
    pictures = np.concatenate([film(name, 1)[:2, ..., 1] for name in names])
    reference, moved = Footage(np.arange(len(pictures)) / 3, pictures), pictures.copy()
    moved[5] = np.roll(moved[5], 11, axis=1)
    query = Footage(reference.times, moved)
    astray = np.array([[1, 0, 11 / max(query.size)], [0, 1, 0], [0, 0, 1]])
    placed = Placed(overlap_of(astray, reference, query), Line(0.0, 0.0), 0.5)
    placement = align(query, reference.between, placed, search_far=False).overlap.placement
    assert placement == pytest.approx(np.eye(3), abs=0.005)
