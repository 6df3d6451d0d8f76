"""Cuts as an OpenTimelineIO timeline, and through its adapter as a CMX 3600 EDL."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from shotdex.export.clock import Clock
from shotdex.export.cuts import Cut, is_uniform, leading_source, one_line, placed

_VIDEO_CHANNEL = re.compile(r"^(\d{3,}  \S+ +)V    ", re.MULTILINE)
_LONGEST_REEL = 32


def write_otio(cuts: Sequence[Cut], path: Path, title: str) -> None:
    timeline = otio.schema.Timeline(title, global_start_time=_time(0, leading_source(cuts).clock))
    for kind in ("Video", "Audio"):
        track = otio.schema.Track(kind, kind=kind)
        for cut in cuts:
            info, (first, after) = cut.source.info, cut.counts
            used = _range(first, after - first, cut.source.clock)
            if info.has_sound if kind == "Audio" else info.kind != "audio":
                track.append(_clip(cut, used))
            else:
                track.append(otio.schema.Gap(duration=used.duration))
        if track.find_clips():
            timeline.tracks.append(track)
    path.write_text(otio.adapters.write_to_string(timeline, "otio_json"), "utf-8")


def write_edl(cuts: Sequence[Cut], path: Path, title: str) -> None:
    clock = leading_source(cuts).clock
    rate, drops = clock.rate, clock.drop_frame and is_uniform(cuts)
    # The adapter always drops frames at 29.97. Non-drop time codes are those of 30.
    counting = clock if drops else Clock(Fraction(round(rate)))
    track = otio.schema.Track()
    for cut, _, length in placed(cuts, rate):
        first = cut.counts[0] if drops else _same_time_code(cut, round(rate))
        clip = _clip(cut, _range(first, length, counting))
        reel = re.sub(r"[^\w.-]", "_", cut.source.clock.reel, flags=re.ASCII)[:_LONGEST_REEL]
        clip.metadata["cmx_3600"] = {"reel": reel or "AX"}
        track.append(clip)
    timeline = otio.schema.Timeline(tracks=[track])
    events = otio.adapters.write_to_string(timeline, "cmx_3600", rate=float(counting.rate))
    # Nor does it write sound channels, or say how frames are counted.
    channels = map(_channels, cuts)
    events = _VIDEO_CHANNEL.sub(lambda event: f"{event[1]}{next(channels):5}", events)
    mode = "DROP FRAME" if drops else "NON-DROP FRAME"
    path.write_text(f"TITLE: {title}\nFCM: {mode}\n\n{events}", "utf-8")


def _same_time_code(cut: Cut, rate: int) -> int:
    """The non-drop count at `rate` with the hours, minutes and seconds of the cut's start."""
    clock = cut.source.clock
    hours, minutes, seconds, frames = map(int, re.split("[:;]", clock.time_code(cut.counts[0])))
    return (hours * 3600 + minutes * 60 + seconds) * rate - (-frames * rate // round(clock.rate))


def _channels(cut: Cut) -> str:
    info = cut.source.info
    return "AA" if info.kind == "audio" else "AA/V" if info.has_sound else "V"


def _clip(cut: Cut, used: TimeRange) -> otio.schema.Clip:
    source, clock = cut.source, cut.source.clock
    length = replace(clock, first=0).count(source.duration)
    media = otio.schema.ExternalReference(source.url, _range(clock.first, length, clock))
    notes = {"reel": one_line(clock.reel), "label": one_line(cut.label)}
    return otio.schema.Clip(cut.name, media, used, {"shotdex": notes})


def _time(count: int, clock: Clock) -> RationalTime:
    return RationalTime(count, float(clock.rate))


def _range(first: int, length: int, clock: Clock) -> TimeRange:
    return TimeRange(_time(first, clock), _time(length, clock))
