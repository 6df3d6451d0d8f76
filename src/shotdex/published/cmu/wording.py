"""The part of a NIST topic's text that says what is sought."""

import re

_FORMULA = re.compile(
    r"^\W*find (?:\w+ )?shots?\b(?: (?:of|with|showing)\b)?|\b(?:one|two) or more\b", re.IGNORECASE
)


def sought(text: str) -> str:
    """For "Find shots of one or more cats", just "cats"."""
    return " ".join(_FORMULA.sub(" ", " ".join(text.split())).split())
