"""Picture transformations. Each edit draws its strength once, then changes RGB frames in turn."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

FRAME_RATE = 25

_CAPTIONS = ("BREAKING NEWS", "wait for it...", "You will not believe this", "LIVE  Channel 9")
_PATTERNS = 15


@dataclass(frozen=True)
class Setting:
    """What an edit has to work with; `other` is endless unrelated footage."""

    rng: np.random.Generator
    width: int
    height: int
    other: Iterator[np.ndarray]

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height


Edit = Callable[[np.ndarray], np.ndarray]
EditMaker = Callable[[Setting], Edit]


def edits_of(transformation: str, rng: np.random.Generator) -> list[EditMaker]:
    """The edits that make up a transformation, in the order in which they apply."""
    quality: list[EditMaker] = [aspect, blur, gamma, contrast, noise, drop_frames, compress]
    production: list[EditMaker] = [mirror, crop, shift, contrast, behind, caption, pattern]
    anything = [*production[:3], camcord, in_front, *production[4:], *quality[:-1], re_encode]
    choices: dict[str, list[EditMaker]] = {
        "camcording": [camcord],
        "picture-in-picture": [in_front],
        "pattern": [pattern],
        "re-encoding": [re_encode],
        "gamma": [gamma],
        "lower-quality": quality,
        "post-production": production,
        "mix": anything,
        "repost": [upright_crop, caption],
        "feed-repost": [feed_crop, caption],
        "screen-recording": [screen_recording],
    }
    pool = choices[transformation]
    return [pool[index] for index in sorted(rng.permutation(len(pool))[:3])]


def fill(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Stretch or shrink to (width, height)."""
    much_smaller = 2 * size[0] <= picture.shape[1]
    return cv2.resize(
        picture, size, interpolation=cv2.INTER_AREA if much_smaller else cv2.INTER_LINEAR
    )


def camcord(s: Setting) -> Edit:
    """A screen filmed by hand from one of three angles: keystone, sway, blur and flicker."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    keystones = (
        [[0, 0], [0, 1], [0, -1], [0, 0]],
        [[0, 1], [0, 0], [0, 0], [0, -1]],
        [[1, 0], [-1, 0], [0, 0], [0, 0]],
    )
    seen = 0.5 + (corners - 0.5) * s.rng.uniform(0.72, 1.05) + s.rng.uniform(-0.035, 0.035, (4, 2))
    seen += np.array(keystones[s.rng.integers(3)]) * s.rng.uniform(0.04, 0.12)
    room, gain = s.rng.uniform(5, 40), s.rng.uniform(0.7, 1.15)
    sway, add_noise = np.zeros(2), _noise(s, 4.0)

    def edit(picture: np.ndarray) -> np.ndarray:
        sway[:] = 0.97 * sway + s.rng.normal(0, 0.001, 2)
        warp = cv2.getPerspectiveTransform(
            (corners * s.size).astype(np.float32), ((seen + sway) * s.size).astype(np.float32)
        )
        lit = cv2.convertScaleAbs(picture, alpha=gain + s.rng.normal(0, 0.02), beta=12)
        filmed = cv2.warpPerspective(lit, warp, s.size, borderValue=(room,) * 3)
        return add_noise(cv2.GaussianBlur(filmed, (5, 5), 1.1))

    return edit


def in_front(s: Setting) -> Edit:
    inset = _inset(s)
    return lambda picture: inset(picture, fill(next(s.other), s.size))


def behind(s: Setting) -> Edit:
    inset = _inset(s)
    return lambda picture: inset(next(s.other), picture.copy())


def _inset(s: Setting) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    scale, margin = s.rng.uniform(0.3, 0.5), s.rng.uniform(0, 0.08)
    places = [(x, y) for x in (margin, 1 - margin) for y in (margin, 1 - margin)] + [(0.5, 0.5)]
    across, down = places[s.rng.integers(len(places))]
    width, height = round(s.width * scale), round(s.height * scale)
    left, top = round((s.width - width) * across), round((s.height - height) * down)

    def paste(small: np.ndarray, large: np.ndarray) -> np.ndarray:
        large[top : top + height, left : left + width] = fill(small, (width, height))
        return large

    return paste


def pattern(s: Setting) -> Edit:
    """One of 15 emblems, which many queries share, over up to a quarter of the picture."""
    design = np.random.default_rng(s.rng.integers(_PATTERNS))
    emblem = np.zeros((200, 200, 4), np.uint8)
    for _ in range(5):
        colour = (*design.integers(256, size=3).tolist(), 255)
        cv2.fillPoly(emblem, [design.integers(200, size=(4, 2)).astype(np.int32)], colour)
        centre, radius = design.integers(60, 140, 2).tolist(), int(design.integers(15, 60))
        cv2.circle(emblem, centre, radius, colour, int(design.choice([-1, 8])))
    width, height = (round(side * s.rng.uniform(0.25, 0.5)) for side in s.size)
    left, top = s.rng.integers(s.width - width), s.rng.integers(s.height - height)
    layer = np.zeros((s.height, s.width, 4), np.uint8)
    layer[top : top + height, left : left + width] = fill(emblem, (width, height))
    return _overlay(layer)


def caption(s: Setting) -> Edit:
    from PIL import Image, ImageDraw, ImageFont

    text = _CAPTIONS[s.rng.integers(len(_CAPTIONS))]
    font_size = max(1.0, min(s.height * s.rng.uniform(0.07, 0.12), 1.8 * s.width / len(text)))
    middle = s.height * s.rng.choice([0.12, 0.75, 0.88])
    layer = Image.new("RGBA", s.size)
    draw = ImageDraw.Draw(layer)
    if s.rng.random() < 0.5:
        draw.rectangle((0, middle - 0.8 * font_size, s.width, middle + 0.8 * font_size), "navy")
    font = ImageFont.load_default(font_size)
    draw.text((s.width / 2, middle), text, "white", font, "mm", stroke_width=2, stroke_fill="black")
    return _overlay(np.asarray(layer))


def _overlay(layer: np.ndarray) -> Edit:
    colours, covered = np.ascontiguousarray(layer[..., :3]), (layer[..., 3] > 127).astype(np.uint8)
    return lambda picture: cv2.copyTo(colours, covered, picture.copy())


def re_encode(s: Setting) -> Edit:
    return _coded(s, s.rng.uniform(0.14, 0.33), s.rng.uniform(16, 64))


def compress(s: Setting) -> Edit:
    return _coded(s, 1.0, s.rng.uniform(60, 200))


def _coded(s: Setting, scale: float, kilobits: float) -> Edit:
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    size = (2 * max(8, round(s.width * scale / 2)), 2 * max(8, round(s.height * scale / 2)))
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, FRAME_RATE)
    encoder.bit_rate = round(kilobits * 1000)
    encoder.options = {"preset": "veryfast", "tune": "zerolatency"}  # a frame in, a frame out
    encoder.thread_count = decoder.thread_count = 1

    def edit(picture: np.ndarray) -> np.ndarray:
        (packet,) = encoder.encode(av.VideoFrame.from_ndarray(fill(picture, size), "rgb24"))
        return decoder.decode(packet)[0].to_ndarray(format="rgb24", threads=1)

    return edit


def gamma(s: Setting) -> Edit:
    power = s.rng.uniform(1.4, 2.5) ** s.rng.choice([-1, 1])
    return _tone_curve(np.linspace(0, 1, 256) ** power)


def contrast(s: Setting) -> Edit:
    gain = s.rng.uniform(1.25, 1.8) ** s.rng.choice([-1, 1])
    return _tone_curve(np.linspace(-0.5, 0.5, 256) * gain + 0.5)


def _tone_curve(levels: np.ndarray) -> Edit:
    table = np.round(255 * np.clip(levels, 0, 1)).astype(np.uint8)
    return lambda picture: cv2.LUT(picture, table)


def blur(s: Setting) -> Edit:
    sigma = max(s.size) * s.rng.uniform(0.003, 0.008)
    return lambda picture: cv2.GaussianBlur(picture, (0, 0), sigma)


def noise(s: Setting) -> Edit:
    return _noise(s, s.rng.uniform(8, 25))


def _noise(s: Setting, sigma: float) -> Edit:
    """Each frame takes its noise from another place in one long field, which is far cheaper."""
    count = s.height * s.width * 3
    field = s.rng.normal(0, sigma, 2 * count).astype(np.int16)

    def edit(picture: np.ndarray) -> np.ndarray:
        grain = field[s.rng.integers(count) :][:count].reshape(picture.shape)
        return cv2.add(picture, grain, dtype=cv2.CV_8U)

    return edit


def drop_frames(s: Setting) -> Edit:
    """A dropped frame shows black, or the frame before it."""
    share, to_black = s.rng.uniform(0.05, 0.25), s.rng.random() < 0.5
    last = np.zeros((s.height, s.width, 3), np.uint8)

    def edit(picture: np.ndarray) -> np.ndarray:
        nonlocal last
        if s.rng.random() < share:
            return np.zeros_like(picture) if to_black else last
        last = picture
        return picture

    return edit


def aspect(s: Setting) -> Edit:
    """Squeeze the picture between black bars."""
    scales = s.rng.permutation([1, s.rng.uniform(0.7, 0.85)])
    return _moved(s, scales, (1 - scales) / 2)


def shift(s: Setting) -> Edit:
    return _moved(s, np.ones(2), s.rng.uniform(-0.15, 0.15, 2))


def crop(s: Setting) -> Edit:
    """Cut 5-15% from each side, and enlarge the rest."""
    before, after = s.rng.uniform(0.05, 0.15, (2, 2))
    scales = 1 / (1 - before - after)
    return _moved(s, scales, -before * scales)


def _moved(s: Setting, scales: np.ndarray, offsets: np.ndarray) -> Edit:
    warp = np.column_stack([np.diag(scales), offsets * s.size])
    return lambda picture: cv2.warpAffine(picture, warp, s.size)


def mirror(_: Setting) -> Edit:
    return lambda picture: cv2.flip(picture, 1)


def upright_crop(s: Setting) -> Edit:
    """A 9:16 slice, from the centre in half the cases and from anywhere near it otherwise."""
    width = min(s.width, round(s.height * 9 / 16))
    left = round((s.width - width) * s.rng.choice([0.5, s.rng.uniform(0.2, 0.8)]))
    size = (round(max(s.size) * 9 / 16), max(s.size))
    return lambda picture: fill(picture[:, left : left + width], size)


def feed_crop(s: Setting) -> Edit:
    """The largest 3:4 rectangle at the centre."""
    width, height = min(s.width, round(s.height * 3 / 4)), min(s.height, round(s.width * 4 / 3))
    left, top = (s.width - width) // 2, (s.height - height) // 2
    size = (round(max(s.size) * 3 / 4), max(s.size))
    return lambda picture: fill(picture[top : top + height, left : left + width], size)


def screen_recording(s: Setting) -> Edit:
    """A phone's screen, on which the picture plays in a feed that scrolls between two bars."""
    screen_height = round(max(s.size) * 4 / 3)
    screen_width, bar = round(screen_height * 9 / 19.5), screen_height // 14
    scale = min(screen_width * s.rng.choice([1, 0.92]) / s.width, 0.55 * screen_height / s.height)
    width, height = (round(side * scale) for side in s.size)
    left, paper = (screen_width - width) // 2, int(s.rng.choice([18, 250]))
    page = _feed(s, screen_width, 2 * screen_height + height, paper)
    page[screen_height - bar // 3 : screen_height + height + bar // 3] = paper
    bars = _feed(s, screen_width, bar, abs(paper - 25))
    # A sixth of the picture may slide under a bar.
    tops = _scrolling(s.rng, bar - height / 6, screen_height - bar - height * 5 / 6)

    def edit(picture: np.ndarray) -> np.ndarray:
        page[screen_height:][:height, left : left + width] = fill(picture, (width, height))
        screen = page[screen_height - round(next(tops)) :][:screen_height].copy()
        screen[:bar], screen[-bar:] = bars, bars[:, ::-1]
        return screen

    return edit


def _feed(s: Setting, width: int, height: int, paper: int) -> np.ndarray:
    """Posts of random words, each with a round portrait."""
    page, ink = np.full((height, width, 3), paper, np.uint8), (255 - paper,) * 3
    step = max(2, width // 14)
    for line, y in enumerate(range(step, height, step)):
        if line % 6 == 0:
            cv2.circle(page, (step, y), step // 2, s.rng.integers(256, size=3).tolist(), -1)
        if line % 6 < 4:
            words = "".join(s.rng.choice(list("etaoin shrdlu "), s.rng.integers(12, 34)))
            cv2.putText(page, words, (2 * step, y), 0, step / 50, ink, 1, cv2.LINE_AA)
    return page


def _scrolling(rng: np.random.Generator, low: float, high: float) -> Iterator[float]:
    """A place for each frame: rests and flicks in turn, or a drag that never rests."""
    place, flicks = rng.uniform(low, high), rng.random() < 0.6
    while True:
        goal = rng.uniform(low, high)
        if flicks:
            yield from itertools.repeat(place, round(FRAME_RATE * rng.uniform(1, 3)))
            left = np.linspace(1, 0, round(FRAME_RATE * rng.uniform(0.4, 1))) ** 2
        else:
            left = np.linspace(1, 0, round(FRAME_RATE * rng.uniform(3, 6)))
        yield from (goal + (place - goal) * left).tolist()
        place = goal
