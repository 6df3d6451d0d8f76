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
from shotdex.text.passages import SCREEN_TEXT, Passage, creating_passages, read_passages, store_unit
from shotdex.text.table import write_passage_table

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


def test_a_slide_is_one_passage_across_pieces_and_batches(tmp_path):
    def shown(*passages):
        return [Passage("video", SCREEN_TEXT, "", *fields) for fields in passages]

    stored = {
        "b": shown((0, 9, "one"), (9, 200, "two")),
        "a": shown((200, 400, "two"), (400, 500, "two"), (550, 600, "two")),
    }
    for name, passages in stored.items():
        with creating_passages(tmp_path / name) as database:
            store_unit(database, "1", passages)
    library = SimpleNamespace(store=tmp_path, batches={name: {"video"} for name in stored})
    job = SimpleNamespace(library=library, output=tmp_path / "table")
    write_passage_table(job, {}, ["a", "b"], {})
    joined = shown((0, 9, "one"), (9, 500, "two"), (550, 600, "two"))
    assert list(read_passages(job.output)) == joined


def test_bullets_that_appear_one_by_one_on_black(tmp_path, read):
    slides = [slide(*REPORT[:count], dark=True) for count in (1, 2, 3)]
    path = write_video(tmp_path / "a.mp4", deck(slides, 2.6), rate=5)
    assert read(path) == about(("report", 0, 2.6), ("autumn", 2.6, 5.2), ("level", 5.2, 7.8))


def test_slides_of_one_frame_each_that_last_for_minutes(tmp_path, read):
    pictures, times = [*NUMBERS, NUMBERS[-1]], [0, 2, 602, 640]
    path = write_video(tmp_path / "a.mp4", pictures, times=times, options={"bf": "0"})
    assert read(path) == about(("138", 0, 2), ("188", 2, 602), ("183", 602, 640))


def test_a_slide_of_one_word_or_none_is_no_mere_fade(tmp_path, read):
    slides = [NUMBERS[0], slide("Questions"), NUMBERS[1], slide(), NUMBERS[2]]
    path = write_video(tmp_path / "a.mp4", deck(slides, 3), rate=5)
    assert read(path) == about(("138", 0, 3), ("Questions", 3, 6), ("188", 6, 9), ("183", 12, 15))
