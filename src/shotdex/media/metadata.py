"""Read titles, descriptions and chapters from a container's tags, .info.json and _meta.xml."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import DESCRIPTION, LATEST_SECONDS
from shotdex.inputs.text import Warn, decode_each, note_once, parse_json, read_text, unescape
from shotdex.inputs.times import parse_seconds
from shotdex.inputs.transcripts import Cue
from shotdex.inputs.xml import parse_xml

_DESCRIBING_TAGS = ("description", "synopsis", "summary", "comment", "keywords", "subject")
_MARKUP = re.compile(
    r"<(script|style)\b.*?(?:</\1>|\Z)|</?[a-zA-Z][\w:-]*+(?:\s[^<>]*+|/)?>|<![^<>]*+>|https?://\S+",
    re.DOTALL,
)


class Metadata(NamedTuple):
    """Keywords count as descriptions."""

    titles: list[str]
    descriptions: list[str]
    chapters: list[Cue]


def container_metadata(path: Path, warn: Warn = note_once) -> Metadata:
    from shotdex.media.container import open_container

    with open_container(path) as container:
        # Ogg keeps a file's tags on its stream.
        holder = container.streams[0] if container.format.name == "ogg" else container
        tags = {key.lower(): value for key, value in holder.metadata.items()}
        chapters = [c for c in container.chapters() if c["time_base"]]
    texts = [tags.get(name, "") for name in ("title", *_DESCRIBING_TAGS)]
    texts += [c["metadata"].get("title", "") for c in chapters]
    # AVI's tags, for one, are in the code page of the machine that wrote them.
    raw = [text.encode(errors="surrogateescape") for text in texts]
    title, *rest = decode_each(raw, Path(f"{path}, its tags"), warn)
    timed = (
        (name, c["start"] * c["time_base"], c["end"] * c["time_base"])
        for name, c in zip(rest[len(_DESCRIBING_TAGS) :], chapters, strict=True)
    )
    return _metadata([title], rest[: len(_DESCRIBING_TAGS)], timed)


def read_info_json(path: Path, warn: Warn = note_once) -> Metadata:
    """As yt-dlp writes it."""
    info = parse_json(read_text(path, DESCRIPTION, warn), path)
    if not isinstance(info, dict):
        raise UserError(f"{path} does not hold a JSON object")
    keywords = ", ".join(_plain(_list(info.get("tags")) + _list(info.get("categories"))))
    chapters = _chapters(_list(info.get("chapters")), path, warn)
    return _metadata([info.get("title")], [info.get("description"), keywords], chapters)


def _chapters(listed: list, path: Path, warn: Warn) -> Iterator[tuple[object, float, float]]:
    """One without an end lasts until the next, or as long as the video."""
    chapters = [chapter for chapter in listed if isinstance(chapter, dict)]
    for chapter, following in pairwise([*chapters, {"start_time": LATEST_SECONDS}]):
        times = chapter.get("start_time"), chapter.get("end_time") or following.get("start_time")
        try:
            start, end = (parse_seconds(str(time)) for time in times)
            yield chapter.get("title"), start, max(start, end)
        except ValueError as error:
            warn(f"{path}: a chapter is left out, as {error}")


def read_meta_xml(path: Path, warn: Warn = note_once) -> Metadata:
    """As the Internet Archive writes it."""
    root = parse_xml(read_text(path, DESCRIPTION, warn), path)

    def texts(tag: str) -> list[str]:
        return ["".join(element.itertext()) for element in root.iter(tag)]

    return _metadata(texts("title"), [*texts("description"), ", ".join(texts("subject"))], [])


def _metadata(titles: Iterable, descriptions: Iterable, chapters: Iterable[tuple]) -> Metadata:
    cues = [
        Cue(text, float(start), float(end))
        for title, start, end in chapters
        for text in _plain([title])
    ]
    return Metadata(_plain(titles), _plain(descriptions), cues)


def _plain(values: Iterable[object]) -> list[str]:
    """Those that are text, without markup, addresses or repeats."""
    bare = (unescape(_MARKUP.sub(" ", v)) for v in values if isinstance(v, str))
    return list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in bare))))


def _list(value: Any) -> list:
    return value if isinstance(value, list) else [value]
