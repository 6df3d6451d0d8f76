"""Read a file's sound as mono samples on the clock that a player shows, and filter it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.filter import Graph

from shotdex.errors import MediaError
from shotdex.media.container import Timeline, open_container, require_memory
from shotdex.media.info import MediaInfo
from shotdex.media.limits import is_usable_sound

# Decoders need a run-up, and a container may seek by its pictures and land late in the sound.
_RUN_UP_SECONDS = 2.0
# Containers round timestamps; a frame this near to the end of the last one follows on from it.
_GAP_SECONDS = 0.05
# Resampling costs most by the call, so frames are gathered first.
_BLOCK_SECONDS = 2.0
# More channels than this are a studio's separate tracks, which FFmpeg cannot mix down.
_SURROUND_CHANNELS = 8

_Shape = tuple[int, str, str]


def sound_tracks(path: Path) -> list[int]:
    """The stream numbers of a file's sound, the one that a player would choose first."""
    with open_container(path) as container:
        best = container.streams.best("audio")
        return [s.index for s in sorted(container.streams.audio, key=lambda s: s is not best)]


def read_sound(
    path: Path, info: MediaInfo, rate: int, start: float, end: float, track: int | None = None
) -> np.ndarray:
    """The float32 samples from `start` to `end`, `rate` a second; silence where there are none."""
    return read_channels(path, info, rate, start, end, 1, track).reshape(-1)


def read_channels(
    path: Path,
    info: MediaInfo,
    rate: int,
    start: float,
    end: float,
    channels: int,
    track: int | None = None,
) -> np.ndarray:
    """Like `read_sound`, as (samples, channels) for mono or stereo."""
    samples = np.zeros((max(0, round((end - start) * rate)), channels), np.float32)
    layout = "mono" if channels == 1 else "stereo"
    if not info.has_sound:
        return samples
    with open_container(path) as container:
        stream = container.streams.best("audio") if track is None else container.streams[track]
        if not isinstance(stream, AudioStream) or stream.codec_context is None:
            return samples
        timeline = Timeline(container, stream)
        if info.seekable and start > _RUN_UP_SECONDS:
            try:
                timeline.seek(start - _RUN_UP_SECONDS)
            except av.FFmpegError:
                return samples
        resamplers: dict[_Shape, av.AudioResampler] = {}  # setting one up takes milliseconds
        offset = 0
        for time, block in _blocks(_decoded(stream, timeline, start - _RUN_UP_SECONDS, end)):
            block = _averaged(block) if block.layout.nb_channels > _SURROUND_CHANNELS else block
            resampler = resamplers.setdefault(_shape(block), av.AudioResampler("flt", layout, rate))
            try:
                read = _joined(resampler.resample(block)).reshape(-1, channels)
            except av.FFmpegError as error:
                raise MediaError(f"its sound cannot be read: {error.strerror}") from error
            if abs(time - start - offset / rate) > _GAP_SECONDS / 2:
                offset = round((time - start) * rate)
            part = read[max(0, -offset) : max(0, len(samples) - offset)]
            samples[max(0, offset) :][: len(part)] = part
            offset += len(read)
    return np.nan_to_num(samples, copy=False, posinf=0, neginf=0)


def filter_sound(samples: np.ndarray, rate: int, *filters: tuple[str, str]) -> np.ndarray:
    """Pass mono samples through a chain of FFmpeg's filters, each a name and its options."""
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_abuffer(sample_rate=rate, format="flt", layout="mono"),
        *(graph.add(name, options) for name, options in filters),
        graph.add("aformat", f"sample_fmts=flt:sample_rates={rate}"),
        graph.add("abuffersink"),
    ).configure()
    graph.push(sound_frame(samples, rate))
    graph.push(None)
    filtered: list[av.AudioFrame] = []
    while True:
        try:
            filtered.append(graph.pull())  # type: ignore[arg-type]
        except av.EOFError:
            return _joined(filtered)


def sound_frame(samples: np.ndarray, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame


def _decoded(
    stream: AudioStream, timeline: Timeline, start: float, end: float
) -> Iterator[tuple[float, av.AudioFrame]]:
    time = 0.0
    for packet in timeline.packets():
        if packet.pts is not None and timeline.seconds(packet.pts + (packet.duration or 0)) < start:
            continue
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            require_memory()
            continue
        for frame in frames:
            if not is_usable_sound(frame.sample_rate, frame.layout.nb_channels):
                return
            if frame.pts is not None:
                time = timeline.seconds(frame.pts)
            if time >= end:
                return
            yield time, frame
            time += frame.samples / frame.sample_rate


def _blocks(
    frames: Iterable[tuple[float, av.AudioFrame]],
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Join frames that follow each other without a gap or a change of format."""
    fifo, begun, expected, shape = av.AudioFifo(), 0.0, 0.0, None
    for time, frame in frames:
        now = _shape(frame)
        if now != shape or abs(time - expected) > _GAP_SECONDS or time - begun > _BLOCK_SECONDS:
            if block := fifo.read():
                yield begun, block
            fifo, begun, expected, shape = av.AudioFifo(), time, time, now
        frame.pts = None
        fifo.write(frame)
        expected += frame.samples / frame.sample_rate
    if block := fifo.read():
        yield begun, block


def _averaged(frame: av.AudioFrame) -> av.AudioFrame:
    stored = frame.to_ndarray()
    channels = stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T
    mean = channels.mean(axis=0, keepdims=True).astype(stored.dtype)
    mono = av.AudioFrame.from_ndarray(mean, frame.format.name, "mono")
    mono.sample_rate = frame.sample_rate
    return mono


def _shape(frame: av.AudioFrame) -> _Shape:
    return frame.sample_rate, frame.format.name, frame.layout.name


def _joined(frames: Iterable[av.AudioFrame]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.float32), *(frame.to_ndarray()[0] for frame in frames)])
