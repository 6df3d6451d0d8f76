"""Find the passage behind an assignment."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from shotdex.indexes.analysis import Analyser
from shotdex.text.windows import Stretch, windows

# A title says it best, but a passage with a time can be played.
_TIMED_PREFERENCE = 2.0


class Evidence(NamedTuple):
    """`source` is a kind of text, such as "subtitles", or "pictures"."""

    source: str = ""
    passage: str = ""
    start: float | None = None
    end: float | None = None


class Passages:
    """One document's texts, cut as search cuts them."""

    def __init__(self, stretches: Iterable[Stretch], analyser: Analyser) -> None:
        self._windows = [
            (stretch, first, last, set(analyser.terms(stretch.text[first:last])))
            for stretch in stretches
            if stretch.text.strip()
            for first, last in windows(stretch.text)
        ]

    def best(self, clues: Mapping[str, float]) -> Evidence:
        """The passage whose terms weigh most; the first if none has any."""

        def merit(window: tuple[Stretch, int, int, set[str]]) -> float:
            stretch, _, _, terms = window
            weight = sum(sorted(clues[term] for term in terms if term in clues))
            return weight * (1 if stretch.cues[0][1] is None else _TIMED_PREFERENCE)

        if not self._windows:
            return Evidence()
        stretch, first, last, _ = max(self._windows, key=merit)
        text = " ".join(stretch.text[first:last].split())
        return Evidence(stretch.source, text, *stretch.times(first, last))
