"""Name the source code that a step depends on, so that editing any of it runs the step again."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from shotdex.storage import digest

_PACKAGE = Path(__file__).parents[1]
# These only fetch and store what steps compute, or have versions of their own.
_PLUMBING = re.compile(
    r"shotdex\.(store|library|errors|terminal|storage|methods\.steps|\w+\.stages)\b"
)
# Parsing every module would add a third of a second to each run.
_IMPORT = re.compile(
    r"^[ \t]*(?:from\s+(\.*)([\w.]*)\s+)?import\s+(?:\(([^)]*)\)|([^\n#;]*))", re.MULTILINE
)
_DATA_FILE = re.compile(r"""["']([\w-]+\.(?:txt|npz))["']""")


@cache
def code_of(module: ModuleType) -> list[str]:
    """A digest of the module and all it imports, after the path of one that is a user's file."""
    path = Path(str(module.__file__))
    home = None if module.__name__.startswith("shotdex.") else path.parent
    pending, seen = [path], {path}
    while pending:
        new = set(_read(pending.pop(), home)[1]) - seen
        pending += new
        seen |= new
    return [str(path)] * bool(home) + [digest(sorted(_read(file, home)[0] for file in seen))]


@cache
def _read(path: Path, home: Path | None) -> tuple[str, list[Path]]:
    """A file's digest, and the files that it names. `home` holds a user's helper modules."""
    data = path.read_bytes()
    source = data.decode(errors="replace") if path.suffix == ".py" else ""
    named = [*_imported(source, path, home), *map(path.with_name, _DATA_FILE.findall(source))]
    return hashlib.sha256(data).hexdigest(), [file for file in named if file.is_file()]


def _imported(source: str, path: Path, home: Path | None) -> Iterator[Path]:
    """Every file that an import might mean."""
    for dots, package, enclosed, listed in _IMPORT.findall(source):
        names = re.findall(r"([\w.]+)(?:\s+as\s+\w+)?", re.sub("#.*", "", enclosed or listed))
        for dotted in (f"{package}.{name}".strip(".") for name in names or [""]):
            folder = _PACKAGE.parent if dotted.startswith("shotdex.") else home
            folder = path.parents[len(dots) - 1] if dots else folder
            if folder and not _PLUMBING.match(dotted):
                for part in dotted.split("."):
                    yield from (folder / f"{part}.py", (folder := folder / part) / "__init__.py")
