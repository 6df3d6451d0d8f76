"""Small files with the headers that cameras and recorders write."""

import re
import struct
import wave

import av
from numbered_footage import numbered


def write_tagged(path, tags, of_stream=None, rate=25, codec=None, options=None, count=3):
    flags = {"movflags": "use_metadata_tags"} if path.suffix in (".mp4", ".mov") else {}
    codec = codec or ("mpeg2video" if path.suffix == ".mxf" else "libx264")
    with av.open(path, "w", container_options=flags) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate, options, width=96, height=64)
        stream.metadata.update(of_stream or {})
        for number in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(numbered(number), "rgb24")))
        container.mux(stream.encode())
    return path


def box(name, content):
    return struct.pack(">I4s", 8 + len(content), name) + content


def with_user_data(path, content):
    """For an MP4 file whose `moov` comes last."""
    data = path.read_bytes()
    at = data.rindex(b"moov")
    path.write_bytes(data[: at - 4] + box(b"moov", data[at + 4 :] + box(b"udta", content)))
    return path


def write_wav(path, seconds=2, rate=48_000, **chunks):
    """The chunks follow the samples."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(2 * round(seconds * rate)))
    body = path.read_bytes()[8:]
    for name, content in chunks.items():
        body += struct.pack("<4sI", name.encode(), len(content)) + content + bytes(len(content) % 2)
    path.write_bytes(struct.pack("<4sI", b"RIFF", len(body)) + body)
    return path


def write_with_sei(path, rate, count, message, codec="libx264"):
    """A transport stream whose n-th picture has `message(n)`, an SEI's type and its payload."""
    plain = path.with_name(f"plain-{path.stem}.ts")
    is_h264 = codec == "libx264"
    options = (
        {"x264-params": "bframes=0:threads=1:pic-struct=1"}
        if is_h264
        else {"x265-params": "log-level=0:bframes=0"}
    )
    write_tagged(plain, {}, rate=rate, codec=codec, options=options, count=count)
    with av.open(plain, format="mpegts") as source, av.open(path, "w", "mpegts") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for number, packet in enumerate(p for p in source.demux() if p.size):
            kind, payload = message(number)
            unit = bytes([kind, len(payload)]) + payload + b"\x80"
            unit = re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", unit)
            data = bytes(packet)
            at = data.rindex(b"\0\0\1")  # the picture's one slice
            sei = b"\0\0\1" + (b"\x06" if is_h264 else b"\x4e\x01") + unit
            marked = av.Packet(data[:at] + sei + data[at:])
            marked.pts, marked.dts, marked.time_base = packet.pts, packet.dts, packet.time_base
            marked.stream, marked.is_keyframe = stream, packet.is_keyframe
            copy.mux(marked)
    return path


def write_avchd(path, packs, rate=25):
    mark = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + bytes([len(packs) // 5])
    return write_with_sei(path, rate, 25, lambda number: (5, mark + packs))
