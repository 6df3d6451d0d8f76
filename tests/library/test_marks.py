import itertools
import shutil

import numpy as np
import pytest

from shotdex.cli.main import main
from shotdex.library.library import Library
from shotdex.library.marks import Marks
from shotdex.media.encode import write_video


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """a, b and c have the same bytes, and d has others."""
    (videos := tmp_path_factory.mktemp("marks") / "videos").mkdir()
    for name, shade in (("a", 50), ("d", 150)):
        write_video(videos / f"{name}.mp4", np.full((5, 36, 64, 3), shade, np.uint8), 5)
    for name in "bc":
        shutil.copy(videos / "a.mp4", videos / f"{name}.mp4")
    folder = videos.parent / "library"
    assert main(["index", str(videos), "--only", "shots", "--library", str(folder)]) == 0
    return Library(folder)


def test_a_mark_is_of_one_pair_of_files_though_others_have_the_same_bytes(library):
    ids, marks = library.catalogue.videos_by_path(), Marks(library)
    files = {path.stem: path for path in sorted(ids)}

    def mark(pair, marked, by_content=False):
        paths = tuple(files[name] for name in pair)
        marks.set_not_copy(*map(ids.get, paths), marked, None if by_content else paths)
        is_dismissed = marks.dismissal()
        pairs = itertools.combinations(files, 2)
        return {a + b for a, b in pairs if is_dismissed(files[a], files[b])}

    assert mark("ba", True) == {"ab"}
    assert mark("cd", True) == {"ab", "cd"}
    assert mark("ab", False) == {"cd"}
    assert mark("dc", False) == set()
    assert mark("ab", True, by_content=True) == {"ab", "ac", "bc"}
    assert mark("ac", False) == {"ab", "bc"}


def test_a_mark_between_twins_does_not_hide_them_from_a_file_from_outside(library, tmp_path):
    file, video = min(library.catalogue.videos_by_path().items())
    (marks := Marks(library)).set_not_copy(video, video)
    is_dismissed = marks.dismissal()
    marks.set_not_copy(video, video, False)
    assert is_dismissed(file.with_stem("b"), file)
    assert not is_dismissed(shutil.copyfile(file, tmp_path / "dropped.mp4"), file)
