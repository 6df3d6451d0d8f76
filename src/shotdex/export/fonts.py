"""Find a font in which captions can be drawn."""

from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font

# Matplotlib's font has many more alphabets than Pillow's, but no Chinese, Japanese or Korean.
_USUAL = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


def font_for(text: str) -> str:
    """The file of our usual font, or of the installed one that has most of the characters."""
    wanted = set(map(ord, "".join(text.split())))
    if _covered(_USUAL, wanted) == len(wanted):
        return _USUAL
    from matplotlib.font_manager import findSystemFonts

    return max([_USUAL, *sorted(findSystemFonts())], key=lambda font: _covered(font, wanted))


def _covered(font: str, characters: set[int]) -> int:
    with suppress(OSError, RuntimeError):
        if (face := FT2Font(font)).scalable:
            return sum(face.get_char_index(character) > 0 for character in characters)
    return 0
