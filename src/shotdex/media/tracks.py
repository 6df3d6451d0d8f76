"""A file's sound tracks, and the samples of all their channels on the clock that a player shows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from shotdex.errors import MediaError
from shotdex.media.container import (
    Timeline,
    clock_may_restart,
    open_container,
    read_packets,
    require_memory,
    tags_of,
)
from shotdex.media.info import MediaInfo
from shotdex.media.limits import is_usable_sound

HALF_POWER = 0.5**0.5

# Decoders need a run-up, and a container may seek by its pictures and land late in the sound.
_RUN_UP_SECONDS = 2.0
# No track lies further behind another in a file, so one that has not come by then is empty.
_INTERLEAVE_SECONDS = 10.0
# Containers round timestamps; a frame this near to the end of the last one follows on from it.
_GAP_SECONDS = 0.05
# Resampling costs most by the call, so frames are gathered first.
_BLOCK_SECONDS = 2.0
# More channels than this are a studio's microphones, whatever their labels say.
_SURROUND_CHANNELS = 8
_COMMENTARY = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
_COMMENTARY_TITLE = re.compile("commentary|audio descri", re.IGNORECASE)
_NO_LANGUAGE = ("und", "unk", "mis", "mul", "zxx")


class Track(NamedTuple):
    """`stream` is its index. `channels` are FFmpeg's names, such as FL, or empty if unlabelled."""

    stream: int
    channels: tuple[str, ...]
    language: str = ""
    is_commentary: bool = False

    def is_alternative_to(self, other: "Track") -> bool:
        """Whether the tags say that a listener chooses between the two, as with a dub."""
        languages = {self.language, other.language} - {""}
        return len(languages) > 1 or self.is_commentary != other.is_commentary


class Sound(NamedTuple):
    """`samples` are float32, with a column for each of the track's channels."""

    track: Track
    samples: np.ndarray


def sound_tracks(path: Path) -> list[Track]:
    """Those that can be decoded, the one that a player would choose first."""
    with open_container(path) as container:
        return _tracks(container)


def read_tracks(path: Path, info: MediaInfo, rate: int, start: float, end: float) -> list[Sound]:
    """Every track from `start` to `end`, `rate` samples a second; silence where it has none."""
    if not info.has_sound:
        return []
    with open_container(path) as container:
        readers = [_Reader(container, track, rate, start, end) for track in _tracks(container)]
        if readers and (not info.seekable or start <= _RUN_UP_SECONDS or _seek(container, readers)):
            _read(container, readers)
        return [reader.sound() for reader in readers]


def panning(channels: Sequence[str]) -> np.ndarray:
    """How much of each channel goes to the left and to the right, as (channels, 2).

    Surround is mixed as in ITU-R BS.775, and then lowered so that it cannot clip.
    """
    gains = np.full((len(channels), 2), HALF_POWER, np.float32)
    for row, name in enumerate(channels):
        if side := re.fullmatch("(?:[FBSWD]|T[FBS]|SD)([LR])C?", name):
            gains[row] = [side[1] == "L", side[1] == "R"]
            gains[row] *= 1 if name in ("FL", "FR", "DL", "DR") else HALF_POWER
    heard = [name != "LFE" for name in channels]
    return gains / max(1, gains[heard].sum(axis=0).max(initial=0)) if all(channels) else gains


def _tracks(container: InputContainer) -> list[Track]:
    best, tracks = container.streams.best("audio"), []
    for stream in sorted(container.streams.audio, key=lambda stream: stream is not best):
        decoder = stream.codec_context
        # A track that starts late has no known rate or channels yet.
        is_late = decoder and not (decoder.sample_rate and decoder.channels)
        if is_late or (decoder and is_usable_sound(decoder.sample_rate, decoder.channels)):
            language = (stream.language or "").lower()
            tracks.append(
                Track(
                    stream.index,
                    ("FL", "FR") if is_late else _channels(decoder.layout),
                    "" if language in _NO_LANGUAGE else language,
                    bool(stream.disposition & _COMMENTARY)
                    or bool(_COMMENTARY_TITLE.search(tags_of(stream).get("title", ""))),
                )
            )
    return tracks


def _channels(layout: av.AudioLayout) -> tuple[str, ...]:
    names = tuple(channel.name for channel in layout.channels)
    is_labelled = all(re.fullmatch("[A-Z]{2,3}", name) and name != "UNK" for name in names)
    if is_labelled and len(names) <= _SURROUND_CHANNELS:
        return names
    return ("FL", "FR") if len(names) == 2 else ("",) * len(names)


def _read(container: InputContainer, readers: list["_Reader"]) -> None:
    """In one pass, since a track's packets lie among those of the pictures and the other tracks."""
    by_stream = {reader.track.stream: reader for reader in readers}
    waiting, may_restart = set(by_stream), clock_may_restart(container)
    for packet in read_packets(container, *(reader.stream for reader in readers)):
        reader = by_stream[packet.stream_index]
        packet = reader.timeline.joined(packet) if may_restart else packet
        if packet.stream_index not in waiting:
            if reader.timeline.seconds(packet.pts or 0) > reader.end + _INTERLEAVE_SECONDS:
                return
        elif not reader.take(packet):
            waiting.remove(packet.stream_index)
            if not waiting:
                return


def _seek(container: InputContainer, readers: list["_Reader"]) -> bool:
    """By the track that lands best: one that is empty, over or yet to start may land anywhere."""
    start, landings = readers[0].start, []
    timelines = {reader.track.stream: reader.timeline for reader in readers}
    for stream, timeline in timelines.items():
        with suppress(av.FFmpegError):
            timeline.seek(start - _RUN_UP_SECONDS)
            if len(readers) == 1:
                return True
            if packet := next(read_packets(container, *(each.stream for each in readers)), None):
                early = start - timelines[packet.stream_index].seconds(packet.pts or 0)
                landings.append((early < 0, abs(early), stream))
                if 0 <= early < 2 * _RUN_UP_SECONDS:
                    break
    if landings:
        timelines[min(landings)[-1]].seek(start - _RUN_UP_SECONDS)
    return bool(landings)


class _Reader:
    """Decodes a track's packets into their place among the samples."""

    def __init__(
        self, container: InputContainer, track: Track, rate: int, start: float, end: float
    ) -> None:
        stream = container.streams[track.stream]
        assert isinstance(stream, AudioStream)
        self.track, self.stream, self.timeline = track, stream, Timeline(container, stream)
        self.start, self.end, self._rate = start, end, rate
        count = max(0, round((end - start) * rate))
        self._samples = np.zeros((count, len(track.channels)), np.float32)
        self._resamplers: dict[object, av.AudioResampler] = {}  # setting one up takes milliseconds
        # The frames that follow each other without a gap or a change of format.
        self._block, self._shape = av.AudioFifo(), tuple[object, ...]()
        self._begun = self._expected = self._time = 0.0
        self._offset: int | None = None

    def take(self, packet: av.Packet) -> bool:
        """Whether more are wanted."""
        seconds, early = self.timeline.seconds, self.start - _RUN_UP_SECONDS
        if packet.pts is not None and seconds(packet.pts + (packet.duration or 0)) < early:
            return True
        try:
            frames = self.stream.codec_context.decode(packet)
        except av.FFmpegError:
            require_memory()
            return True
        for frame in frames:
            time = self._time if frame.pts is None else seconds(frame.pts)
            if time >= self.end or not is_usable_sound(frame.sample_rate, frame.layout.nb_channels):
                return False
            shape = frame.sample_rate, frame.format.name, frame.layout.name
            if (
                shape != self._shape
                or abs(time - self._expected) > _GAP_SECONDS
                or time - self._begun > _BLOCK_SECONDS
            ):
                self._place_block()
                self._block, self._shape = av.AudioFifo(), shape
                self._begun = self._expected = time
            frame.pts = None
            self._block.write(frame)
            self._expected += frame.samples / frame.sample_rate
            self._time = time + frame.samples / frame.sample_rate
        return True

    def sound(self) -> Sound:
        self._place_block()
        return Sound(self.track, self._samples)

    def _place_block(self) -> None:
        if not (block := self._block.read()):
            return
        resampler = av.AudioResampler("flt", block.layout, self._rate)
        try:
            frames = self._resamplers.setdefault(self._shape, resampler).resample(block)
        except av.FFmpegError as error:
            raise MediaError(f"its sound cannot be read: {error.strerror}") from error
        read = joined(frames).reshape(-1, block.layout.nb_channels)
        if not np.isfinite(read).all():
            read = np.nan_to_num(read, posinf=0, neginf=0)
        if read.shape[1] != (columns := self._samples.shape[1]):
            # A broadcast changes its channels between programmes.
            read = read @ panning(_channels(block.layout))
            read = read if columns > 1 else read.sum(axis=1, keepdims=True) * HALF_POWER
        due = round((self._begun - self.start) * self._rate)
        if self._offset is None or abs(due - self._offset) > _GAP_SECONDS / 2 * self._rate:
            self._offset = due
        part = read[max(0, -self._offset) : max(0, len(self._samples) - self._offset)]
        self._samples[max(0, self._offset) :][: len(part), : part.shape[1]] = part
        self._offset += len(read)


def joined(frames: Sequence[av.AudioFrame]) -> np.ndarray:
    """The interleaved samples of packed frames."""
    return np.concatenate([np.zeros(0, np.float32), *(frame.to_ndarray()[0] for frame in frames)])
