"""CMU's three types of query, and the weights that its paper gives each."""

import re
from typing import Literal

from shotdex.published.cmu.wording import sought

QueryType = Literal["person", "aircraft-or-animal", "other"]

TYPE_WEIGHTS: dict[QueryType, dict[str, float]] = {
    "person": {"text": 2, "face": 1, "colour": 1, "anchor": 0},
    "aircraft-or-animal": {"text": 2, "face": -1, "edge": 1, "anchor": -1},
    "other": {"text": 2, "face": -1, "colour": 1, "anchor": -1},
}
# The paper has these experts too, and no type gives them a weight.
UNWEIGHTED = ("texture", "commercial")

_PEOPLE = """person people man men woman women boy girl child children baby face speaker presenter
politician president astronaut soldier"""
_AIRCRAFT_AND_ANIMALS = """aircraft airplane aeroplane plane jet helicopter glider drone rocket
missile animal bear bird butterfly butterflies camel cat chicken cow cattle crocodile deer dog
dolphin duck eagle elephant fish fox frog giraffe goat horse insect kitten lion lizard monkey mouse
mice owl parrot penguin pig puppy rabbit shark sheep snake spider squirrel tiger turtle whale wolf
wolves zebra"""
_TYPE_OF_WORD: dict[str, QueryType] = {
    **dict.fromkeys(_PEOPLE.split(), "person"),
    **dict.fromkeys(_AIRCRAFT_AND_ANIMALS.split(), "aircraft-or-animal"),
}


def guess_type(text: str) -> QueryType:
    """By the first word that is listed above, unless the topic begins with a full name."""
    words = re.findall(r"\w+", sought(text))
    opening = words[:2]
    if len(opening) == 2 and all(w.istitle() and w not in ("A", "An", "The") for w in opening):
        return "person"
    forms = (form for word in map(str.lower, words) for form in (word, word.removesuffix("s")))
    return next((_TYPE_OF_WORD[form] for form in forms if form in _TYPE_OF_WORD), "other")
