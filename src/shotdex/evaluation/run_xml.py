"""TRECVID's XML run files."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.text import is_whole, mistake
from shotdex.inputs.xml import attribute, line_of, parse_xml

Kind = Literal["adhoc", "manual", "indexing"]


class _Layout(NamedTuple):
    stem: str  # of the root and run elements
    dtd_folder: str
    run_attributes: dict[str, str]
    topic_element: str
    topic_attributes: dict[str, str]
    most_items: int


_LAYOUTS = {
    "adhoc": _Layout(
        "videoAdhocSearch",
        "https://www-nlpir.nist.gov/projects/tv2016/dtds/",
        {"trType": "D", "class": "F", "pid": "{name}", "priority": "1", "desc": "{name}"},
        "videoAdhocSearchTopicResult",
        {"tNum": "{topic}", "elapsedTime": "0"},
        1000,
    ),
    "manual": _Layout(
        "videoSearch",
        "",
        {
            "pType": "M",
            "trType": "C",
            "sysId": "{name}",
            "priority": "1",
            "condition": "2",
            "desc": "{name}",
        },
        "videoSearchTopicResult",
        {"tNum": "{topic}", "elapsedTime": "0", "searcherId": "A"},
        1000,
    ),
    "indexing": _Layout(
        "videoFeatureExtraction",
        "",
        {"trType": "C", "sysId": "{name}", "priority": "1", "desc": "{name}"},
        "videoFeatureExtractionFeatureResult",
        {"fNum": "{topic}"},
        2000,
    ),
}
MOST_ITEMS = {kind: layout.most_items for kind, layout in _LAYOUTS.items()}


def run_xml(
    run: Mapping[str, list[str]],
    kind: Kind,
    name: str,
    attributes: Mapping[str, object] | None = None,
) -> str:
    """A run for submission, to be saved as UTF-8.

    `attributes` change or add to those of the run element; None removes one. `elapsedTime` and
    `searcherId` go to every topic. No clock is read, so the same run gives the same text.
    """
    layout = _LAYOUTS[kind]
    of_run: dict[str, object] = {k: v.format(name=name) for k, v in layout.run_attributes.items()}
    of_topic: dict[str, object] = dict(layout.topic_attributes)
    number = next(iter(of_topic))
    for key, value in (attributes or {}).items():
        (of_topic if key in of_topic else of_run)[key] = value

    root = f"{layout.stem}Results"
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<!DOCTYPE {root} SYSTEM "{layout.dtd_folder}{root}.dtd">',
        f"<{root}>",
        f"<{layout.stem}RunResult{_attributes(of_run)}>",
    ]
    has_leading_one = kind != "manual" and all(re.fullmatch(r"1\d{3}", topic) for topic in run)
    for topic, shots in run.items():
        if len(shots) > layout.most_items:
            raise UserError(f"NIST's {kind} runs hold at most {layout.most_items} shots a topic")
        if not shots and kind == "indexing":
            continue  # its DTD asks for at least one item
        of_topic[number] = topic[1:] if has_leading_one else topic
        lines.append(f"<{layout.topic_element}{_attributes(of_topic)}>")
        lines += [f'<item seqNum="{n}" shotId="{escape(s)}"/>' for n, s in enumerate(shots, 1)]
        lines.append(f"</{layout.topic_element}>")
    return "\n".join([*lines, f"</{layout.stem}RunResult>", f"</{root}>", ""])


def xml_scores(text: str, path: Path) -> dict[str, dict[str, float]]:
    """Each topic's shots, scored so that they sort by `seqNum`."""
    scores: dict[str, dict[str, float]] = {}
    for element in parse_xml(text, path).iter():
        if element.tag.endswith("RunResult") and scores:
            raise mistake(path, line_of(element), "a second run; put each run in its own file")
        if not element.tag.endswith(("TopicResult", "FeatureResult")):
            continue
        topic = attribute(element, "fNum" if "Feature" in element.tag else "tNum", path)
        if topic in scores:
            raise mistake(path, line_of(element), f"topic {topic} appears twice")
        shots: dict[int, str] = {}
        for item in element.iter("item"):
            rank = attribute(item, "seqNum", path)
            if not is_whole(rank) or int(rank) in shots:
                raise mistake(path, line_of(item), f"seqNum {rank} is not a new whole number")
            shots[int(rank)] = attribute(item, "shotId", path)
        scores[topic] = {shot: float(len(shots) + 1 - rank) for rank, shot in shots.items()}
    if not scores:
        raise UserError(f"{path} is XML, but has no TRECVID topic or feature results")
    return scores


def _attributes(values: Mapping[str, object]) -> str:
    text = ""
    for key, value in values.items():
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", key):
            raise UserError(f"{key!r} cannot be the name of an XML attribute")
        if value is not None:
            printable = re.sub(r"[\x00-\x1f]", " ", str(value))
            text += f' {key}="{escape(printable)}"'
    return text
