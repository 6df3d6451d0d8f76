from pathlib import Path
from types import SimpleNamespace

from shotdex.copies.detector import Copy
from shotdex.copies.edits import Edits
from shotdex.copies.groups import whole_file_groups
from shotdex.media.info import MediaInfo


def test_the_best_file_has_its_colours_and_is_no_link(tmp_path):
    link, original, grey = (tmp_path / name for name in ("a-link", "b-original", "c-grey"))
    original.write_bytes(b"1")
    grey.write_bytes(b"more bytes")
    link.symlink_to(original)
    rows = [
        Copy(link, 0, 9, original, 0, 9, 1, "identical"),
        Copy(original, 0, 9, grey, 0, 9, 0.9, "picture", ("source colour removed",)),
    ]
    groups = whole_file_groups(rows, lambda path: MediaInfo("video", 9, 320, 240))
    assert [groups[path].best for path in (link, original, grey)] == [original] * 3


def test_a_span_starts_within_both_files_and_keeps_its_offset():
    times = {"query_start": 0.011, "query_end": 4, "start": -0.005, "end": 3.984}
    span = SimpleNamespace(**times, score=0.7, seen=True, heard=False, edits=Edits())
    copy = Copy.of(Path("a"), Path("b"), span)
    assert (copy.query_start, str(copy.start)) == (0.016, "0.0")
