"""Name the source code that a step depends on, so that editing any of it runs the step again."""

import ast
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from shotdex.storage import digest

_PACKAGE = Path(__file__).parents[1]
# These only fetch and store what steps compute, or have versions of their own.
_PLUMBING = re.compile(
    r"shotdex\.(store|library|errors|terminal|storage|methods\.steps|(\w+\.)?stages)\b"
)
# For our own modules, which are written one way. Parsing them all would take a third of a second.
_IMPORT = re.compile(r"^ *from (shotdex[\w.]*) import (?:\(([^)]*)\)|([^\n#]*))", re.MULTILINE)
_DATA_FILE = re.compile(r'"([\w-]+\.(?:txt|npz))"')
# A larger file is known by its size and time.
_MOST_BYTES_HASHED = 20e6


@cache
def code_of(module: ModuleType) -> list[str]:
    """A user's module's path and name; a digest of it and its imports; one with their data too."""
    path = Path(str(module.__file__))
    pending, seen = [path], {path}
    while pending:
        new = set(_read(pending.pop())[1]) - seen
        pending += new
        seen |= new
    place = [] if path.is_relative_to(_PACKAGE) else [str(path), module.__name__]
    code = {file for file in seen if file.suffix == ".py"}
    return [*place, *(digest(sorted(_read(file)[0] for file in files)) for files in (code, seen))]


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """A file's digest, and the files that it names."""
    if (status := path.stat()).st_size > _MOST_BYTES_HASHED:
        return digest(status.st_size, status.st_mtime_ns), []
    data, find = (
        path.read_bytes(),
        _named_by_us if path.is_relative_to(_PACKAGE) else _named_by_user,
    )
    named = find(data, path) if path.suffix == ".py" else ()
    return hashlib.sha256(data).hexdigest(), list(filter(os.path.isfile, named))


def _named_by_us(data: bytes, path: Path) -> Iterator[Path]:
    yield from map(path.with_name, _DATA_FILE.findall(source := data.decode()))
    for package, enclosed, listed in _IMPORT.findall(source):
        for name in re.findall(r"(\w+)(?: as \w+)?", enclosed or listed):
            yield from _modules(f"{package}.{name}", [])


def _named_by_user(data: bytes, path: Path) -> Iterator[Path]:
    """What it imports, unless that is installed, and any file that a string leads to from there."""
    standard = sysconfig.get_path("stdlib")
    roots = [
        Path(p).resolve() for p in sys.path if not (p.startswith(standard) or "-packages" in p)
    ]
    with suppress(SyntaxError):  # importing it will say where
        for node in ast.walk(ast.parse(data)):
            match node:
                case ast.Import(names):
                    yield from (file for each in names for file in _modules(each.name, roots))
                case ast.ImportFrom(package, names, level):
                    within = [path.parents[level - 1]] if level else roots
                    for each in names:
                        yield from _modules(f"{package or ''}.{each.name}".strip("."), within)
                case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module")):
                    if node.args and isinstance(first := node.args[0], ast.Constant):
                        yield from _modules(str(first.value), roots)
                case ast.Constant(str(text)) if Path(text).suffix not in ("", ".log"):
                    yield path.parent / text


def _modules(dotted: str, roots: list[Path]) -> Iterator[Path]:
    """Every file that importing it might run."""
    if not _PLUMBING.match(dotted):
        for folder in [_PACKAGE.parent] if dotted.startswith("shotdex.") else roots:
            for part in dotted.split("."):
                yield from (folder / f"{part}.py", (folder := folder / part) / "__init__.py")
