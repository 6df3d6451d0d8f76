"""Split separated text into cells."""

import re
from collections.abc import Iterator


def records(text: str, separator: str, line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each record with its first line.

    Quotation marks that do not enclose a whole cell are text, where the csv module would drop
    them or give up on the file.
    """
    mark = re.escape(separator)
    cell = re.compile(rf' *+(?:"((?:[^"]++|"")*+)"|([^{mark}\n]*+))(?: *+$|( *{mark}))', re.M)
    start = 0
    while start <= len(text):
        end = text.find("\n", start) % (len(text) + 1)
        if '"' not in (whole := text[start:end]):
            cells = whole.split(separator.strip(" ") or None)
        else:
            cells, end, more = [], start, separator
            while more and (found := cell.match(text, end)):
                (quoted, bare, more), end = found.groups(), found.end()
                cells.append(bare if quoted is None else quoted.replace('""', '"'))
        yield line, cells
        line, start = line + text.count("\n", start, end) + 1, end + 1


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes and padding."""
    return [cell.strip() for _, cells in records(line, separator) for cell in cells]
