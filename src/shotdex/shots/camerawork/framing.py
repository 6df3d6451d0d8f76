"""Tell close, medium and wide shots apart by their keyframes' vectors, with no training."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from shotdex.models.image_text import Encoder

FRAMINGS = ("close", "medium", "wide")

_SUBJECTS = ("a man", "a woman", "people", "an animal", "a cartoon character", "a machine")
# For each framing; a sentence with a gap is said of every subject.
_SENTENCES = (
    (
        *("a close-up of {}", "a close-up of the face of {}", "an extreme close-up detail of {}"),
        *("a close-up of a face", "a close-up of hands", "a close-up of food"),
        *("a close-up of an object", "a close-up of an animal's head", "a macro photo of a detail"),
    ),
    (
        *("a medium shot of {}", "{} from the waist up", "the upper body of {}"),
        *("a person from the waist up", "two people talking, from the waist up"),
        *("a medium shot of a man", "a medium shot of a woman", "a person sitting at a table"),
        "a cartoon character from the waist up",
    ),
    (
        *("a wide shot of {}", "{} far away in the distance"),
        "a full-length view of {} in a large space",
        *("a wide shot of a landscape", "a wide shot of a street", "a wide shot of a room"),
        "people standing far away, seen from head to toe",
        *("a wide shot of a stage or a sports field", "a wide shot of a cartoon scene"),
    ),
)
_GRAPHICS = (
    *("a title card with text", "a logo on a plain background", "a slide with text"),
    *("a screenshot of a computer program", "a blank screen", "a chart or diagram"),
)
# Each model leans to one framing, which its mean for the reference pictures shows. Those are mostly
# close, and these make up for that. They are shares of how far "medium" lies from the other two, so
# they hold for any model's scale of cosines.
_HANDICAPS = np.array([0.0, 0.075, 0.04])


def framings(vectors: np.ndarray, encoder: "Encoder") -> np.ndarray:
    """(pictures, FRAMINGS) booleans. Titles and other graphics have no framing."""
    said = [encoder.fixed_texts(_filled(sentences)) for sentences in _SENTENCES]
    close, medium, wide = centres = np.array([each.mean(axis=0) for each in said])
    scores = (vectors - encoder.calibration.pictures.mean(axis=0)) @ centres.T
    scores -= _HANDICAPS * np.linalg.norm(medium - (close + wide) / 2)
    filmed = (vectors @ np.vstack(said).T).max(axis=1)
    drawn = (vectors @ encoder.fixed_texts(_GRAPHICS).T).max(axis=1)
    return np.eye(len(FRAMINGS), dtype=bool)[scores.argmax(axis=1)] & (filmed > drawn)[:, None]


def _filled(sentences: Sequence[str]) -> list[str]:
    return [s.format(subject) for s in sentences for subject in (_SUBJECTS if "{}" in s else [""])]
