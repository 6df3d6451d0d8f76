from numbered_footage import write_numbered

from shotdex.media.decode import frames
from shotdex.media.probe import probe


def test_tags_that_are_not_utf_8_keep_no_video_from_opening(tmp_path):
    path = write_numbered(tmp_path / "a.mkv", 5, 25, title="CafX", handler_name="CafX")
    assert b"CafX" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"CafX", "Café".encode("latin-1")))
    assert len(list(frames(path, probe(path)))) == 5
