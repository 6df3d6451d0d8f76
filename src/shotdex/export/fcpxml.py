"""Cuts as an FCPXML 1.8 project.

Not through OpenTimelineIO's adapter, which knows no frame duration for 24000/1001 or 30000/1001,
starts every source's pictures at zero whatever its time code, and runs ffprobe.
"""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from shotdex.export.cuts import Cut, Source, in_parts, leading_source, one_line, placed


def write_fcpxml(cuts: Sequence[Cut], path: Path, title: str) -> None:
    root, leader = Element("fcpxml", version="1.8"), leading_source(cuts)
    resources, rate = SubElement(root, "resources"), leader.clock.rate
    events = list(placed(in_parts(cuts), rate))
    sources = {(cut.source.path, cut.source.info.kind): cut.source for cut, _, _ in events}
    assets = {key: _add_asset(resources, source) for key, source in sources.items()}
    event = SubElement(SubElement(root, "library"), "event", name=title)
    sequence = SubElement(
        SubElement(event, "project", name=title),
        "sequence",
        format=_add_format(resources, leader, timed=True),
        duration=_seconds(sum(length for _, _, length in events), rate),
        tcStart="0s",
        tcFormat=_counting(leader),
    )
    spine = SubElement(sequence, "spine")
    for cut, offset, length in events:
        source = cut.source
        is_still = source.info.kind == "still"
        clip = SubElement(
            spine,
            "video" if is_still else "asset-clip",
            {} if is_still else {"tcFormat": _counting(source)},
            ref=assets[source.path, source.info.kind],
            name=cut.name,
            offset=_seconds(offset, rate),
            start=_seconds(cut.counts[0], source.clock.rate),
            duration=_seconds(length, rate),
        )
        if source.info.kind == "audio" and source.extent.pictures:
            clip.set("srcEnable", "audio")
        if cut.label:
            SubElement(clip, "note").text = cut.title
        if source.info.kind == "video" and source.clock.rate != rate:
            SubElement(clip, "conform-rate", scaleEnabled="0")  # or near rates change speed
    indent(root)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n'
    path.write_text(f"{head}{tostring(root, 'unicode')}\n", "utf-8")


def _add_asset(resources: Element, source: Source) -> str:
    info, clock = source.info, source.clock
    first, after = source.picture_counts if info.kind == "video" else source.counts
    traits = {"hasAudio": "1"} if info.has_sound else {}
    if info.kind != "audio":
        traits |= {"hasVideo": "1", "format": _add_format(resources, source, info.kind == "video")}
    asset = SubElement(
        resources,
        "asset",
        traits,
        id=f"r{len(resources) + 1}",
        name=one_line(source.path.stem),
        src=source.url,
        start=_seconds(first, clock.rate),
        duration=_seconds(0 if info.kind == "still" else after - first, clock.rate),
    )
    if clock.reel:
        reel = {"key": "com.apple.proapps.studio.reel", "value": one_line(clock.reel)}
        SubElement(SubElement(asset, "metadata"), "md", reel)
    return asset.attrib["id"]


def _add_format(resources: Element, source: Source, timed: bool) -> str:
    traits = {"width": str(source.info.width or 1920), "height": str(source.info.height or 1080)}
    if timed:
        traits["frameDuration"] = _seconds(1, source.clock.rate)
    return SubElement(resources, "format", traits, id=f"r{len(resources) + 1}").attrib["id"]


def _counting(source: Source) -> str:
    return "DF" if source.clock.drop_frame else "NDF"


def _seconds(frames: int, rate: Fraction) -> str:
    return f"{frames * rate.denominator}/{rate.numerator}s" if frames else "0s"
