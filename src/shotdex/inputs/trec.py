"""Split trec_eval's files, whose lines all start `topic 0`, into fields."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import content_lines, mistake

_BLOCK_CHARACTERS = 1 << 15
_PREFIX = re.compile(r"\n([^\s#]+)([ \t])\S+\2")


def regular_blocks(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """A topic and the columns after its second field, for each stretch of that topic's lines.

    This is several times quicker than a loop over lines, and only for ASCII as programs write
    it. Anything else raises ValueError, and is for `field_lines`.
    """
    text = "\n" + str(data, "ascii").rstrip()
    start, width = 0, 0
    while start < len(text):
        prefix = _PREFIX.match(text, start)
        if prefix is None:
            raise ValueError
        end = text.find("\n", text.rfind(prefix[0], start, start + _BLOCK_CHARACTERS) + 1)
        block = text[start : end if end > start else None]
        separator, lines = prefix[2], block.count("\n")
        fields = block.replace(prefix[0], f"{separator}\n{separator}").split(separator)
        width = width or len(fields) // lines
        if len(fields) != width * lines + 1 or fields[1::width].count("\n") != lines:
            raise ValueError
        yield prefix[1], [fields[column::width] for column in range(2, width + 1)]
        start += len(block)


def field_lines(
    text: str, path: Path, layout: str, fits: Callable[[list[str]], bool]
) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of every line, skipping a title or header."""
    width = 0
    for number, line in content_lines(text):
        fields = line.split()
        if not fits(fields):
            separator = ";" if ";" in line else ","
            fields = [field.strip(' \t"') for field in line.strip(separator).split(separator)]
        if fits(fields) and width in (0, len(fields)):
            width = len(fields)
            yield number, [field.strip('"') for field in fields]
        elif width or re.match(r"\S*\d[\s,;]+Q?0[\s,;]", line):
            count = f" ({width} fields, as above)" if width else ""
            raise mistake(path, number, f"expected {layout}{count}, found {line[:80]!r}")
    if not width:
        raise UserError(f"{path} has no line of the form {layout}")


def field(name: str) -> str:
    """A name as one field of such a file, where spaces would split it."""
    return "_".join(name.split())
