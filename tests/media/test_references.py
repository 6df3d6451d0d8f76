"""A media file cannot make us open a URL or another file."""

import ast
import struct
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import av
import pytest
from media_makers import pan, photo, write_video
from PIL import Image

import shotdex
from shotdex.errors import MediaError
from shotdex.media.audio import read_sound
from shotdex.media.decode import frames, frames_to_show
from shotdex.media.formats import STILL_SUFFIXES, STREAM_SUFFIXES
from shotdex.media.info import MediaInfo
from shotdex.media.metadata import container_metadata
from shotdex.media.probe import probe
from shotdex.media.subtitles import embedded_subtitles
from shotdex.shots.files import find_shots

LISTS = {
    "m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "ffconcat": "ffconcat version 1.0\nfile {}\n",
    "mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
    '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{}</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
    "idx": "# VobSub index file, v7\nid: en, index: 0\n#include {}\n",
}
# As a catalogue would have it, had the file been a video when it was scanned.
INFO = MediaInfo("video", 1.0, 64, 48, 25.0, has_sound=True)
READERS = (
    probe,
    container_metadata,
    embedded_subtitles,
    lambda path: list(frames(path, INFO)),
    lambda path: list(frames_to_show(path, INFO, 0.0)),
    lambda path: read_sound(path, INFO, 8000, 0, 1),
)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listening.asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.asked, listening.url = [], f"http://127.0.0.1:{listening.server_port}/a.ts"
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        yield listening
        listening.shutdown()


@pytest.mark.parametrize("kind", LISTS)
def test_lists_are_refused_under_any_suffix(tmp_path, server, kind):
    write_video(tmp_path / "private.ts", pan("coffee", 5, (64, 48)))
    for target in ("private.ts", server.url):
        for suffix in (f".{kind}", "", *STILL_SUFFIXES, *STREAM_SUFFIXES):
            (path := tmp_path / f"list{suffix}").write_text(LISTS[kind].format(target))
            with suppress(MediaError):  # formats with no signature are taken at their name
                assert probe(path).width == 0
            for read in READERS if suffix in (f".{kind}", ".mp4", ".ts", ".png") else ():
                with pytest.raises(MediaError):
                    read(path)
    assert server.asked == []


def test_the_lists_work_on_an_unguarded_reader(tmp_path, server):
    write_video(tmp_path / "private.ts", pan("coffee", 5, (64, 48)))
    (path := tmp_path / "list.mp4").write_text(LISTS["ffconcat"].format("private.ts"))
    with av.open(path) as unguarded:
        assert unguarded.streams.video
    (path := tmp_path / "list.m3u8").write_text(LISTS["m3u8"].format(server.url))
    with suppress(av.FFmpegError):
        av.open(path, options={"protocol_whitelist": "file,http,tcp"})
    assert server.asked


def test_a_reference_movie_is_not_followed(tmp_path):
    movie = write_video(tmp_path / "private.mov", pan("coffee", 5, (64, 48))).read_bytes()
    # QuickTime's alias record: one folder up and down, then a tagged path.
    name = b"/a/private.mov"
    alias = bytes(130) + struct.pack(">hh16xhh", 1, 1, 2, len(name)) + name + b"\xff\xff\0\0"
    entry = struct.pack(">I4s4x", 12 + len(alias), b"alis") + alias
    trap = bytearray(movie.replace(b"\0\0\0\x0curl \0\0\0\1", entry))
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        at = trap.rindex(box) - 4
        struct.pack_into(">I", trap, at, struct.unpack_from(">I", trap, at)[0] + len(alias))
    start, end = trap.index(b"mdat") + 4, trap.rindex(b"moov") - 4
    trap[start:end] = bytes(end - start)
    (path := tmp_path / "trap.mov").write_bytes(trap)
    with av.open(path, options={"enable_drefs": "1"}) as unguarded:
        assert len(list(unguarded.decode(video=0))) == 5
    assert list(frames(path, INFO)) == []


def test_a_name_is_only_a_name(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    write_video(Path("private.ts"), pan("coffee", 50, (64, 48)))
    for name in ("concat:private.ts", "cache:private.ts", "pipe:0.ts", "%d.mp4", server.url):
        [found] = find_shots([write_video(Path(name), pan("coffee", 5, (64, 48)))])
        assert found.shots[-1][1] == pytest.approx(0.2)
    for name in ("1.png", "2.png", "%d.png"):
        Image.fromarray(photo("coffee", (64, 48))).save(name)
    assert find_shots([Path("%d.png")], sequence_rate=25)[0].shots == [(0, 0)]
    assert server.asked == []


def test_every_file_is_opened_through_the_guard():
    """So that what holds above holds for indexing, queries, uploads and export alike."""
    openers = {"av.open", "Image.open", "cv2.imread", "cv2.VideoCapture"}
    readers = {
        (file.name, ast.unparse(call.args[0]))
        for file in Path(shotdex.__file__).parent.rglob("*.py")
        if any(opener in (text := file.read_text()) for opener in openers)
        for call in ast.walk(ast.parse(text))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in openers
        if "'w'" not in map(ast.unparse, call.args)
    }
    own_bytes = {("sound_edits.py", "coded"), ("captions.py", "io.BytesIO(_RCWT_HEADER + packed)")}
    own_bytes.add(("subject.py", "io.BytesIO(jpeg)"))
    assert readers - own_bytes == {("container.py", "f'file:{path}'"), ("still.py", "path")}
