import pytest

from shotdex.copies.detector import Copy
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


@pytest.mark.parametrize("edit", ["cropped", "inset"])
def test_an_enlarged_repost_is_not_better_than_its_original(tmp_path, edit):
    original, repost, wider = (tmp_path / name for name in ("original", "repost", "wider"))
    sizes = {original: (640, 360), repost: (1080, 1440), wider: (640, 480)}
    rows = [
        Copy(repost, 0, 9, original, 0, 9, 0.9, "picture", (edit,)),
        Copy(original, 0, 2, wider, 0, 2, 0.9, "picture", (edit,)),  # which is no duplicate
    ]
    groups = whole_file_groups(rows, lambda path: MediaInfo("video", 9, *sizes[path]))
    assert groups[repost].best == original
