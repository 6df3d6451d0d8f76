"""Turn a user's file into text, and say where in it a mistake lies."""

import html
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from shotdex.errors import TransientError, UserError
from shotdex.inputs.encodings import has_many_nuls, likely_encodings
from shotdex.inputs.limits import TABLE, Limit
from shotdex.terminal import note

T = TypeVar("T")
Warn = Callable[[str], object]

_BLOCK_BYTES = 1 << 24
_MOST_DIGITS = 18

note_once: Warn = cache(note)  # a command may read one file several times


def ignore(warning: str) -> None:
    """For a text that is read again by whoever tells the user."""


def with_warnings(read: Callable[..., T], *arguments: object) -> tuple[T, list[str]]:
    """What a reader gives and what it warns of, to carry both out of a worker process."""
    warnings: list[str] = []
    return read(*arguments, warn=warnings.append), warnings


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


def read_text(path: Path, limit: Limit = TABLE, warn: Warn = note_once) -> str:
    return decode(read_bytes(path, limit), path, warn)


def decode(data: bytes, path: Path, warn: Warn = note_once) -> str:
    """A file's text, with "\\n" ending its lines. `warn` is told if some of it is in doubt."""
    readings = ((_text(data, encoding), encoding) for encoding in likely_encodings(data))
    text, encoding = next(readings, ("", ""))
    if not encoding or has_many_nuls(text):
        raise UserError(f"{path} is not a text file; save it as plain text in UTF-8")
    if "\ufffd" in text and "\ufffd" not in data.decode(encoding, "ignore"):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        warn(f"{place(path, line)}: a byte is not {encoding}, and is read as '\ufffd'")
    elif rival := next((other for other in readings if other[0] != text), None):
        at = len(os.path.commonprefix([text, rival[0]]))  # noqa: RUF071
        taken, other = (" ".join(t[max(at - 12, 0) : at + 12].split()) for t in (text, rival[0]))
        warn(
            f"{path}: its encoding is ambiguous. It is read as {encoding} ({taken!r}), "
            f"not as {rival[1]} ({other!r}); if that is wrong, save it as UTF-8"
        )
    return text.replace("\0", "")


def decode_each(pieces: Sequence[bytes], path: Path, warn: Warn = note_once) -> list[str]:
    """Short texts that share an encoding, which each alone could not tell."""
    joined = b"".join(piece.replace(b"\0", b"").replace(b"\f", b" ") + b"\n\f" for piece in pieces)
    return [text.strip() for text in decode(joined, path, warn).split("\f")[:-1]]


def _text(data: bytes, encoding: str) -> str:
    """Joined files have several byte-order marks, and old ones end in padding or in Ctrl-Z."""
    text = data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\0\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise mistake(path, error.lineno, f"broken JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise UserError(f"{path}: a value is too long or too deeply nested") from None


def unescape(text: str) -> str:
    """HTML's character references, if they are complete: `R&D&notes` has none."""
    return re.sub(r"&(#\w{1,8}|\w{1,32});", lambda found: html.unescape(found[0]), text)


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


def note_title(path: Path, line: int, text: str) -> None:
    """In a plain list, where it could have been meant as an entry."""
    note_once(f"{place(path, line)}: {text[:80]!r} is taken as a title")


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
    return f"{path}, line {line}" if line else str(path)


def mistake(path: Path, line: int, message: str) -> UserError:
    return UserError(f"{place(path, line)}: {message}")
