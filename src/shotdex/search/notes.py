"""What a user should be told about a query that is nonetheless searched."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shotdex.library.library import Library
from shotdex.search.file_filters import FILE_FILTERS, file_facts, meeting
from shotdex.search.filters import files_in_folders
from shotdex.search.syntax import NAMES, Conditions
from shotdex.search.values import UNKNOWN

# Words for sound itself, and for what is mostly known by ear; not where they name something seen.
_SOUND = re.compile(
    r"""(?<!puget\ )(?<!sheet\ )(?<!image\ )(?<!video\ )\b(?:
        (?:sounds?|audio|noises?|music)
            (?!\ (?:engineer|technician|mixer|desk|board|system|studio|booth|stage|equipment|cable
                   |recordist|barrier|video|stand|sheet|box|store|shop|teacher|hall|asleep))
        |sfx|audibl[ey]|loud(?:ly)?|silence|(?:can|to|i|you|we)\ hear|(?:is|are|be)\ heard
        |applause|laughter|cheering|booing|birdsong|thunder(?:claps?)?|gun(?:shots?|fire)|sirens?
        |footsteps|melody|soundtrack|ringtone|screams?|screaming|barking|barks|ringing
        |(?:meow|purr|chirp|howl|growl|roar|honk|beep|buzz|whistl|creak|rustl|snor|screech)ing
        |humming|ticking
        |\w*geräusche?|klang|lärm|applaus|beifall|gelächter|\w*gebell|vogelgezwitscher
        |bruits?|(?:le|un)\ son\ d[eu']s?|applaudissements|sonidos?|ruidos?|aplausos?
        |suon[oi]|rumore|applausi|barulho|(?:o\ )?som\ d[aeo]s?|geluid(?:en)?|dźwięk\w*
        |звук\w{0,2}|шум|аплодисменты|лай|смех|صوت|أصوات|تصفيق
    )\b|声音|聲音|[掌笑叫雨雷枪槍]声|[掌笑叫雨雷枪槍]聲|噪音|音效|の音|鳴き声|効果音|拍手|소리|आवाज""",
    re.VERBOSE | re.IGNORECASE,
)
_SPACED_FILTER = re.compile(rf"(?<!\S)({'|'.join(NAMES)}): \S+", re.IGNORECASE)
# The facts that a file need not state.
_OPTIONAL = ("date", "camera")


def notes_on(
    words: str, conditions: Conditions | None = None, library: Library | None = None
) -> list[str]:
    """For what `parse_query` gave. With the library, also which files its filters cannot judge."""
    notes = [
        f"“{spaced[0]}” was searched as words; a filter has no space after its colon."
        for spaced in _SPACED_FILTER.finditer(words)
    ]
    for phrase in conditions.phrases if conditions else ():  # those ask for what is said
        words = words.replace(phrase, " ")
    if _SOUND.search(words):
        notes.append("Sounds cannot be searched, only what is shown, said or written.")
    if conditions and library:
        notes += _on_unknown_facts(library, conditions)
    return notes


def _on_unknown_facts(library: Library, conditions: Conditions) -> Iterator[str]:
    asked = [c for c in conditions.on_files if c.name in _OPTIONAL]
    if not asked:
        return
    others = tuple(c for c in conditions.on_files if c not in asked)
    videos = files_in_folders(library, replace(conditions, on_files=others))
    files = file_facts(library, library.catalogue.videos_by_path() if videos is None else videos)
    kept, unread = {file.path for file in meeting(files, asked)}, library.catalogue.older_videos()
    for name in dict.fromkeys(c.name for c in asked if UNKNOWN not in c.value.lower()):
        lacking = [file for file in files if not FILE_FILTERS[name].fact(file)]
        waiting = sum(file.video in unread for file in lacking)
        left_out = sum(file.video not in unread and file.path not in kept for file in lacking)
        if waiting:
            yield (
                f"The {name} of {_files(waiting)} is not known yet, so this filter may miss or "
                "keep some wrongly: run `shotdex index` with every drive plugged in."
            )
        if left_out:
            yield f"Left out: {_files(left_out)} with no {name}; `{name}:{UNKNOWN}` finds those."


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"
