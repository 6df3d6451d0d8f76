"""Cuts as an OpenTimelineIO timeline."""

from collections.abc import Sequence
from pathlib import Path

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from shotdex.export.cuts import Cut, in_parts, leading_source, one_line
from shotdex.media.clock import Clock


def write_otio(cuts: Sequence[Cut], path: Path, title: str) -> None:
    timeline = otio.schema.Timeline(title, global_start_time=_time(0, leading_source(cuts).clock))
    pictures = [
        _gap(part) if part.source.info.kind == "audio" else _clip(part, part.source.picture_counts)
        for part in in_parts(cuts)
    ]
    sound = [
        _clip(cut, cut.source.counts) if cut.source.info.has_sound else _gap(cut) for cut in cuts
    ]
    for kind, items in (("Video", pictures), ("Audio", sound)):
        if (track := otio.schema.Track(kind, items, kind=kind)).find_clips():
            timeline.tracks.append(track)
    path.write_text(otio.adapters.write_to_string(timeline, "otio_json"), "utf-8")


def _clip(cut: Cut, available: tuple[int, int]) -> otio.schema.Clip:
    clock = cut.source.clock
    media = otio.schema.ExternalReference(cut.source.url, _range(*available, clock))
    notes = {"reel": one_line(clock.reel), "label": one_line(cut.label)}
    return otio.schema.Clip(cut.name, media, _range(*cut.counts, clock), {"shotdex": notes})


def _gap(cut: Cut) -> otio.schema.Gap:
    return otio.schema.Gap(duration=_range(*cut.counts, cut.source.clock).duration)


def _time(count: int, clock: Clock) -> RationalTime:
    return RationalTime(count, float(clock.rate))


def _range(first: int, after: int, clock: Clock) -> TimeRange:
    return TimeRange(_time(first, clock), _time(after - first, clock))
