"""Split trec_eval's files, whose lines all start `topic 0`, into fields."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import content_lines, mistake

# A stratum and a relevance: above 0 is relevant, 0 is not, below 0 is pooled but not judged.
Verdict = tuple[str, int]
Pool = dict[str, Verdict]  # by shot id
Qrels = Mapping[str, Pool]  # by topic id

ONLY_STRATUM = "1"

_BLOCK_BYTES = 1 << 15
_PREFIX = re.compile(rb"([^\s#<]+)([ \t])")


class RegularFile:
    """A file as programs write it: ASCII, one separator, each topic's lines together.

    Splitting it a block at a time is several times quicker than a loop over lines. Any other
    file raises ValueError, here or in `columns`, and is for `field_lines`.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.blocks: dict[str, list[slice]] = {}
        start, stop = 0, len(data)
        while stop and data[stop - 1] in b"\r\n":
            stop -= 1
        while start < stop or not self.blocks:
            prefix = _PREFIX.match(data, start)
            if prefix is None:
                raise ValueError
            last_line = data.rfind(b"\n" + prefix[0], start, start + _BLOCK_BYTES) + 1
            end = data.find(b"\n", max(start, last_line), stop)
            end = stop if end < 0 else end
            self.blocks.setdefault(str(prefix[1], "ascii"), []).append(slice(start, end))
            start = end + 1
        first_line = data[:_BLOCK_BYTES].partition(b"\n")[0]
        self._separator, self._other_separator = ("\t", " ") if b"\t" in first_line else (" ", "\t")
        self._gaps = first_line.count(self._separator.encode())

    def columns(self, topic: str) -> Iterator[list[list[str]]]:
        """The columns after the second, for each block of a topic's lines.

        Lines are not split, so the last column runs on into the next line: pass each distinct
        cell of it through `last_field`.
        """
        for place in self.blocks[topic]:
            block = str(self._data[place], "ascii")
            fields = f"{block}\n{topic}".split(self._separator)
            expected = self._gaps * (block.count("\n") + 1) + 1
            if len(fields) != expected or not all(fields) or self._other_separator in block:
                raise ValueError
            yield [fields[column :: self._gaps] for column in range(2, self._gaps + 1)]


def last_field(cell: str, topic: str) -> str:
    """A line's last field, having checked that the line ends there and the topic goes on."""
    value, following = cell.split("\n")
    if following != topic or not value.strip():
        raise ValueError
    return value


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
            if fields[1:2] not in (["0"], ["Q0"]):  # some other table, which needs a header
                fields = []
        if fits(fields) and width in (0, len(fields)):
            width = len(fields)
            yield number, [field.strip('"') for field in fields]
        elif width or re.match(r"\S*\d[\s,;]+Q?0[\s,;]", line):
            count = f", in {width} fields as above" if width else ""
            raise mistake(path, number, f"expected {layout}{count}, found {line[:80]!r}")
    if not width:
        raise UserError(f"{path} has no line of the form {layout}")


def field(name: str) -> str:
    """A name as one field of such a file, where spaces would split it."""
    return "_".join(name.split())
