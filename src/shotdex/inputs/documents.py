"""Read documents: a JSON object a line, each with what is known of one video."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import CORPUS
from shotdex.inputs.text import is_filler, mistake, read_text

TEXT_FIELDS = ("title", "description", "transcript")

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is an empty cell


class Document(NamedTuple):
    """`shown` is text on screen; `split` names a part of an experiment's collection."""

    id: str
    title: str = ""
    description: str = ""
    transcript: str = ""
    shown: str = ""
    labels: tuple[str, ...] = ()
    split: str = ""


def read_documents(path: Path, labelled: bool = False) -> list[Document]:
    """A text field that one document has, all must have, though it may be empty.

    Labels are read only if `labelled`, and then every document must list its own.
    """
    documents: list[Document] = []
    lines: dict[str, int] = {}
    first_with: dict[str, int] = {}
    first_without: dict[str, int] = {}
    for line, written in _objects(read_text(path, CORPUS), path):
        fields = {key.strip().casefold(): value for key, value in written.items()}
        try:
            document = _document(fields, labelled)
        except ValueError as error:
            raise mistake(path, line, str(error)) from None
        if document.id in lines:
            earlier = lines[document.id]
            raise mistake(path, line, f"the id {document.id!r} is already on line {earlier}")
        lines[document.id] = line
        documents.append(document)
        for name in TEXT_FIELDS:
            (first_with if name in fields else first_without).setdefault(name, line)
            if name in first_with and name in first_without:
                problem = f"the field {name!r} is missing, which line {first_with[name]} has"
                raise mistake(path, first_without[name], f'{problem}; write "" if there is none')
    if not documents:
        raise UserError(f"{path} holds no documents")
    return documents


def _objects(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with the line it starts on. They may span lines, or stand in one JSON array."""
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if text[start] != "{":
            end = text.find("\n", start) % (len(text) + 1)
            if is_filler(text[start:end]) or text.startswith("//", start):
                continue
            raise mistake(path, line, 'expected a JSON object, such as {"id": "a", "title": "b"}')
        try:
            found, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise mistake(path, line, f"not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise mistake(path, line, "a value is too long or too deeply nested") from None
        yield line, found


def _document(fields: dict[str, Any], labelled: bool) -> Document:
    if not (name := _text(fields.get("id"), "id").strip()):
        raise ValueError("the field 'id' is missing or empty")
    if fields.keys().isdisjoint(TEXT_FIELDS):
        raise ValueError("the fields 'title', 'description' and 'transcript' are all missing")
    if labelled and "labels" not in fields:
        raise ValueError("the field 'labels' is missing; write [] if there are none")
    title, description, transcript, shown, split = (
        _text(fields.get(key), key) for key in (*TEXT_FIELDS, "screen_text", "split")
    )
    labels = _labels(fields["labels"]) if labelled else ()
    return Document(name, title, description, transcript, shown, labels, split.strip().casefold())


def _text(value: object, field: str) -> str:
    if isinstance(value, list) and all(isinstance(piece, str) for piece in value):
        value = "\n".join(value)
    if isinstance(value, dict | list | bool):
        raise ValueError(f"the field {field!r} must be text")
    return "" if value is None else _SURROGATE.sub("\ufffd", str(value))


def _labels(value: object) -> tuple[str, ...]:
    if isinstance(value, str) and re.search("[,;|]", value):
        raise ValueError(f'the labels {value!r} must be a list, such as ["art", "music"]')
    listed = value if isinstance(value, list) else [value]
    return tuple(filter(None, (" ".join(_text(label, "labels").split()) for label in listed)))
