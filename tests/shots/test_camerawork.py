import cv2
import numpy as np
import pytest
from media_makers import photo

from shotdex.library.records import Piece
from shotdex.shots.camerawork.labels import LABELS, label_bytes, names_in
from shotdex.shots.camerawork.measuring import keyframe_seconds
from shotdex.shots.camerawork.movement import MOVEMENTS
from shotdex.shots.camerawork.tracking import background_steps
from shotdex.shots.stored import SCHEMA, DecodedPiece, Keyframe, store_piece
from shotdex.shots.subject import Area
from shotdex.shots.subject import with_subject as with_subject_area
from shotdex.store.database import creating

WIDTH, HEIGHT = 192, 108
STEPS = np.arange(12)


def view(across=0.0, down=0.0, zoom=0.0, name="motorcycle_left"):
    """What a camera sees of a photo when the picture has moved by these shares of its width."""
    grey = cv2.cvtColor(photo(name, (400, 270)), cv2.COLOR_RGB2GRAY)
    scale = np.exp(zoom)
    offset = np.array([across * WIDTH + WIDTH / 2, down * WIDTH + HEIGHT / 2]) - scale * np.array(
        [200, 135]
    )
    matrix = np.column_stack([np.eye(2) * scale, offset])
    return cv2.warpAffine(grey, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)


def with_subject(pictures, size=(70, 80)):
    subject = cv2.cvtColor(photo("astronaut", size), cv2.COLOR_RGB2GRAY)
    for number, picture in enumerate(pictures):
        left = 110 - 9 * number
        picture[20 : 20 + size[1], left : left + size[0]] = subject
    return pictures


def with_bars_and_caption(pictures):
    for picture in pictures:
        picture[:12] = picture[-12:] = 0
        cv2.putText(picture, "Evening news", (8, 90), 0, 0.6, 255, 2)
    return pictures


def measured(folder, pictures, keyframes=(0.5,), cuts=()):
    """The seconds of each label at each keyframe, for pictures at three a second."""
    samples = [
        (n / 3, cv2.imencode(".jpg", p, (cv2.IMWRITE_JPEG_QUALITY, 50))[1].tobytes())
        for n, p in enumerate(pictures)
    ]
    piece = DecodedPiece(Piece("v"), len(pictures) / 3, boundaries=list(cuts), samples=samples)
    piece.keyframes = [Keyframe(time, samples[0][1]) for time in keyframes]
    with creating(folder / "batch.sqlite", SCHEMA) as database:
        store_piece(database, piece)
    return keyframe_seconds(folder / "batch.sqlite", np.zeros((len(keyframes), 3), bool))


def named(seconds):
    return ["+".join(names_in(byte, LABELS)) for byte in label_bytes(np.array(seconds))]


@pytest.mark.parametrize("step", [(0.01, 0, 0), (0, -0.05, 0), (0, 0, 0.03), (-0.25, 0.02, 0)])
def test_a_known_step_is_measured(step):
    assert background_steps([view(), view(*step)])[0] == pytest.approx(step, abs=0.003)


SHAKE = np.random.default_rng(0).normal(0, 0.006, (12, 2))
FILMED = {
    "still": lambda: [view() for _ in STEPS],
    "pan": lambda: [view(across=0.02 * n) for n in STEPS],
    "tilt": lambda: [view(down=-0.015 * n) for n in STEPS],
    "zoom": lambda: [view(zoom=0.02 * n) for n in STEPS],
    "handheld": lambda: [view(*shift) for shift in SHAKE],
    "pan+handheld": lambda: [view(x + 0.04 * n, y) for n, (x, y) in enumerate(SHAKE)],
}


@pytest.mark.parametrize("movement", FILMED)
@pytest.mark.parametrize("dressed", [list, with_subject, with_bars_and_caption])
def test_movement_is_the_cameras(tmp_path, movement, dressed):
    assert named(measured(tmp_path, dressed(FILMED[movement]()))) == [movement]


def test_a_slow_sway_is_no_pan_and_a_jerky_pan_no_shake(tmp_path):
    swaying = [view(0.025 * np.sin(n), 0.02 * np.sin(0.8 * n + 1)) for n in STEPS]
    assert named(measured(tmp_path, swaying)) == ["handheld"]
    assert named(measured(tmp_path, [view(0.005 * (3 * n // 2)) for n in STEPS])) == ["pan"]


def test_a_fade_is_no_movement(tmp_path):
    fading = [cv2.convertScaleAbs(view(name="coffee"), alpha=min(n / 4, 1)) for n in STEPS]
    assert named(measured(tmp_path, fading + fading[::-1])) == ["still"]


def test_a_subject_before_a_plain_wall_is_no_pan(tmp_path):
    plain = [np.full((HEIGHT, WIDTH), 150, np.uint8) for _ in STEPS]
    assert named(measured(tmp_path, with_subject(plain, (50, 60)))) == ["still"]


def test_a_cut_is_no_movement_and_a_flash_has_none(tmp_path):
    pictures = [view()] * 6 + [view(0.1)] + [view(0.2)] * 6
    assert named(measured(tmp_path, pictures, (1, 2, 3), (2, 2.3))) == ["still", "", "still"]


def test_a_long_take_has_each_of_its_movements_at_its_keyframes(tmp_path):
    pictures = [view()] * 40 + FILMED["pan"]() + [view(0.22)] * 20
    pictures += [view(0.22, zoom=0.03 * n) for n in STEPS]
    seconds = measured(tmp_path, pictures, (8, 15, 26))
    assert named(seconds) == ["still", "pan", "zoom"]
    assert named([seconds.sum(axis=0)]) == ["still+pan+zoom"]
    assert seconds[:, MOVEMENTS.index("pan")].sum() == pytest.approx(11 / 3, abs=0.4)


@pytest.mark.parametrize("shapes", [[(2, 192)] * 3, [(108, 192), (144, 192)], [(192, 31)] * 2])
def test_odd_shapes_are_measured(tmp_path, shapes):
    pictures = [cv2.resize(view(), shape[::-1], interpolation=cv2.INTER_AREA) for shape in shapes]
    assert named(measured(tmp_path, pictures)) == ["still"]


def test_a_cut_out_is_framed_like_the_picture_around_it(tmp_path):
    jpeg = cv2.imencode(".jpg", view())[1].tobytes()
    piece = DecodedPiece(Piece("v"), 60.0)
    piece.keyframes = [
        Keyframe(5, jpeg),
        Keyframe(5.5, with_subject_area(jpeg, Area(0.2, 0.2, 0.2, 0.2))),
    ]
    with creating(tmp_path / "batch.sqlite", SCHEMA) as database:
        store_piece(database, piece)
    wide_then_close = np.eye(3, dtype=bool)[[2, 0]]
    assert named(keyframe_seconds(tmp_path / "batch.sqlite", wide_then_close)) == ["wide", "wide"]


def test_a_brief_framing_does_not_count():
    assert named([[0] * 5 + [1, 3, 0], [0] * 5 + [9, 0, 60]]) == ["medium", "close+wide"]
