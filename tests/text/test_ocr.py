from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from media_makers import write_video
from take_makers import deck, slide

from shotdex.library import batches
from shotdex.media.probe import probe
from shotdex.models.ocr import TextReader
from shotdex.shots.decoding import decode_piece
from shotdex.shots.stored import SCHEMA, store_piece
from shotdex.shots.tasks import KeyframeSettings, Task
from shotdex.store.database import creating
from shotdex.text import ocr

REPORT = ("Harvest report", "Apples rose in autumn", "Pears stayed level", "Plums were damaged")
NUMBERS = [slide(*REPORT, f"Sold {number}") for number in (138, 188, 183)]


@pytest.fixture(scope="module")
def read():
    reader = TextReader()

    def passages(path):
        """The last word of each, and its times."""
        info, decoded = probe(path), path.with_suffix(".sqlite")
        pieces = batches.cut_into_pieces("video", info)
        with creating(decoded, SCHEMA) as database:
            for piece in pieces:
                store_piece(database, decode_piece(Task(path, info, piece, KeyframeSettings())))
        job = SimpleNamespace(reopening=lambda files: nullcontext(path))
        sources = (ocr._Source(piece, info, []) for piece in pieces)
        found = [p for source in sources for p in ocr._read_piece(job, decoded, reader, source)]
        return [(p.text.split()[-1], p.start, p.end) for p in found]

    return passages


def about(*passages):
    return [(word, *(pytest.approx(t, abs=0.35) for t in span)) for word, *span in passages]


def test_slides_that_differ_in_one_digit_beside_a_presenter(tmp_path, read):
    path = write_video(tmp_path / "a.mp4", deck(NUMBERS, 2, presenter=True), rate=5)
    assert read(path) == about(("138", 0, 2), ("188", 2, 4), ("183", 4, 6))


def test_bullets_that_appear_one_by_one_on_black(tmp_path, read):
    slides = [slide(*REPORT[:count], dark=True) for count in (1, 2, 3)]
    path = write_video(tmp_path / "a.mp4", deck(slides, 2.6), rate=5)
    assert read(path) == about(("report", 0, 2.6), ("autumn", 2.6, 5.2), ("level", 5.2, 7.8))


def test_slides_of_one_frame_each_that_last_for_minutes(tmp_path, read):
    pictures, times = [*NUMBERS, NUMBERS[-1]], [0, 2, 602, 640]
    path = write_video(tmp_path / "a.mp4", pictures, times=times, options={"bf": "0"})
    assert read(path) == about(("138", 0, 2), ("188", 2, 602), ("183", 602, 640))
