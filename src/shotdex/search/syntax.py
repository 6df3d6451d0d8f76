"""What can be typed into the search box."""

import re
from dataclasses import dataclass, replace

from shotdex.search.shot_filters import SHOT_FILTERS, ShotCondition

_KEYS = ("folder", "tag", *SHOT_FILTERS)
_TOKEN = re.compile(
    rf"""(?P<negated>-(?=[^\s\d-])|NOT\s+)?(?:(?P<key>(?i:{"|".join(_KEYS)})):(?=\S))?
        (?:"(?P<quoted>[^"]*)"|(?P<bare>\S+))""",
    re.VERBOSE,
)
_CURLY_QUOTES = str.maketrans("“”„«»", '"""""')


@dataclass(frozen=True)
class Conditions:
    """What a search asks besides its words and examples. `right` and `wrong` are shot ids."""

    phrases: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    not_folders: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    not_tags: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    on_shots: tuple[ShotCondition, ...] = ()

    @property
    def needs_shots(self) -> bool:
        return bool(self.tags) or any(condition.is_wanted for condition in self.on_shots)

    def adding(self, **more: list) -> "Conditions":
        return replace(self, **{key: (*getattr(self, key), *new) for key, new in more.items()})


def parse_query(typed: str) -> tuple[str, Conditions]:
    """The words to search for, phrases included, and the conditions. Any text is a valid query."""
    words, conditions = [], Conditions()
    for token in _TOKEN.finditer(typed.translate(_CURLY_QUOTES)):
        text = token["bare"] or token["quoted"].strip()
        has_words = any(map(str.isalnum, text))
        if text and (name := (token["key"] or "").lower()) in SHOT_FILTERS:
            condition = ShotCondition(name, text, not token["negated"])
            conditions = conditions.adding(on_shots=[condition])
        elif token["key"] and text:
            key = f"{'not_' if token['negated'] else ''}{token['key'].lower()}s"
            conditions = conditions.adding(**{key: [text]})
        elif token["negated"] and has_words:
            conditions = conditions.adding(excluded=[text])
        elif text:
            words.append(text)
            if token["quoted"] and has_words:
                conditions = conditions.adding(phrases=[text])
    return " ".join(words), conditions
