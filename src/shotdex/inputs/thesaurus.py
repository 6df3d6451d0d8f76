"""Read a thesaurus in OpenOffice's .dat format.

The first line names the encoding. Each entry is `word|n`, then n lines of
`(part of speech)|synonym|synonym`.
"""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from shotdex.inputs.text import mistake, read_bytes

# Such as "animal (generic term)" or "sad (antonym)": related, but no synonym.
_OTHER_RELATION = re.compile(r"\((\w+ term|antonym|oberbegriff)\)", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)")


def read_thesaurus(path: Path, words: Collection[str]) -> dict[str, list[str]]:
    """The synonyms, over all meanings, of those of the case-folded `words` that have an entry."""
    lines = ((n, line.strip()) for n, line in enumerate(_text(path).splitlines(), 1))
    entries = islice(((n, line) for n, line in lines if line), 1, None)
    found: dict[str, list[str]] = {}
    for number, line in entries:
        word, _, count = (cell.strip() for cell in line.casefold().rpartition("|"))
        if not count.isdecimal():
            raise mistake(
                path, number, f"expected a word and its number of meanings: {line[:40]!r}"
            )
        meanings = [meaning for _, meaning in islice(entries, int(count[:9]))]
        if len(meanings) < int(count[:9]):
            raise mistake(path, number, f"the file ends before the {count} meanings of {word!r}")
        if word in words:
            listed = (cell for meaning in meanings for cell in meaning.split("|")[1:])
            bare = (_REMARK.sub("", c).strip() for c in listed if not _OTHER_RELATION.search(c))
            synonyms = (synonym for synonym in bare if synonym.casefold() not in ("", word))
            found[word] = list(dict.fromkeys([*found.get(word, ()), *synonyms]))
    return found


def _text(path: Path) -> str:
    data = read_bytes(path)
    encoding = re.split(rb"[\r\n]", data.strip(), maxsplit=1)[0].decode("ascii", "ignore").strip()
    try:
        return data.decode(encoding.removeprefix("microsoft-"))
    except (LookupError, ValueError):
        problem = "a thesaurus starts with the name of the encoding it is saved in, such as UTF-8"
        raise mistake(path, 1, problem) from None
