"""Turn a user's file into text, and say where in it a mistake lies."""

import html
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from shotdex.errors import TransientError, UserError
from shotdex.inputs.limits import TABLE, Limit

_BLOCK_BYTES = 1 << 24
_MOST_DIGITS = 18


def read_bytes(path: Path, limit: Limit = TABLE) -> bytes:
    try:
        with Path(path).open("rb") as file:
            limit.check(os.fstat(file.fileno()).st_size, path)
            return read_stream(file, path, limit)
    except OSError as error:
        raise TransientError(f"cannot read {path}: {error.strerror}") from None


def read_stream(stream: BinaryIO, name: Path, limit: Limit = TABLE) -> bytes:
    """A pipe does not tell its size beforehand."""
    blocks, size = [], 0
    while block := stream.read(_BLOCK_BYTES):
        limit.check(size := size + len(block), name)
        blocks.append(block)
    return b"".join(blocks)


def read_text(path: Path, limit: Limit = TABLE) -> str:
    return decode(read_bytes(path, limit), path)


def decode(data: bytes, path: Path, more_code_pages: tuple[str, ...] = ()) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with "\\n" ending its lines."""
    from charset_normalizer import from_bytes

    # Typed files are too short to tell more code pages apart, and are never too messy to read.
    code_pages = ["utf_8", "utf_16", "cp1252", *more_code_pages]
    match = from_bytes(data, cp_isolation=code_pages, threshold=100).best()
    if match is None or "\0" in (text := str(match)):
        raise UserError(f"{path} is not a text file; save it as plain text in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise mistake(path, error.lineno, f"broken JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise UserError(f"{path}: a value is too long or too deeply nested") from None


def unescape(text: str) -> str:
    """HTML's character references, but for numbers too long to be a character's."""
    return html.unescape(re.sub(r"&#(?=\d{9})", "&amp;#", text))


def is_whole(text: str) -> bool:
    """Whether it is digits, and few enough to count with."""
    return text.isdecimal() and len(text) <= _MOST_DIGITS


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without empty rows, rules, `# comments` and Excel's `sep=;`."""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if not is_filler(line):
            yield number, line


def is_filler(line: str) -> bool:
    return not line.strip(',;|\t "#-:=') or line.startswith(("# ", "##", "sep=", "```"))


def files_under(path: Path, endings: tuple[str, ...]) -> list[tuple[str, Path]]:
    """The relative name and path of a folder's files that end so, or of the one file given."""
    if not path.is_dir():
        return [(path.name, path)]
    files = sorted(
        (file.relative_to(path).as_posix(), file)
        for file in path.rglob("[!.]*")
        if file.name.lower().endswith(endings) and file.is_file()
    )
    if not files:
        raise UserError(f"{path} has no file ending in {', '.join(endings)}")
    return files


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def mistake(path: Path, line: int, message: str) -> UserError:
    return UserError(f"{place(path, line)}: {message}")
