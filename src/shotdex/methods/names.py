"""Match the file names that people write in tables to the files of a collection."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from shotdex.errors import UserError


class FileNames:
    """A name may lack its folders or suffix, or have more folders in front, in any case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._endings: dict[str, set[str]] = defaultdict(set)
        for name in self._exact:
            folded = _fold(name)
            for form in (folded, folded.removesuffix(PurePosixPath(folded).suffix)):
                self._whole[form].add(name)
                for ending in _endings(form):
                    self._endings[ending].add(name)

    def find(self, written: str, where: str = "") -> str | None:
        """The file meant, or None. A name that fits several is refused."""
        if written in self._exact:
            return written
        folded = _fold(written)
        found = self._whole.get(folded) or self._endings.get(folded)
        for ending in _endings(folded):
            found = found or self._whole.get(ending)
        if found and len(found) > 1:
            choices = " or ".join(sorted(found)[:3])
            raise UserError(f"{where}{where and ': '}{written!r} could be {choices}; write it out")
        return next(iter(found)) if found else None

    def require(self, written: str, where: str) -> str:
        if (found := self.find(written, where)) is None:
            raise UserError(f"{where}: the collection has no file {written!r}")
        return found


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


def _endings(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
