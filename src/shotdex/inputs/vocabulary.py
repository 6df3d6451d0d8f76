"""Read a list of the names and terms that may be spoken in a library's videos."""

from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.names import read_names

_LONGEST = 80


def read_vocabulary(path: Path) -> list[str]:
    """Sorted, since their order means nothing."""
    terms = sorted(name.name for name in read_names(path))
    for term in terms:
        if len(term) > _LONGEST:
            raise UserError(f"{path}: {term[:40]!r}… is too long for a term; put one on each line")
    return terms
