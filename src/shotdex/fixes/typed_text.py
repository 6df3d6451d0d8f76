"""Subtitles that were misread or never read, and speech that they wrongly stood in for.

Catalogue rows need no fix, as they are read at every scan and keyed by their text. Whether a
sidecar stands in for speech is judged again by the scan too.
"""

from functools import lru_cache
from pathlib import Path

from shotdex.fixes.declaring import OlderVideo, fix
from shotdex.library.library import Library
from shotdex.media.subtitles import OPENING_SECONDS, has_subtitles, has_text_track
from shotdex.text.passages import SPEECH, SUBTITLES, Passage, read_passages, storable
from shotdex.text.sidecars import Sidecars
from shotdex.text.stages import join_passages, read_subtitles_and_titles, transcribe_speech
from shotdex.text.subtitles import container_passages, is_there, sidecar_passages
from shotdex.workers import isolated


@fix(1, transcribe_speech)
def had_a_track_without_dialogue(video: OlderVideo) -> bool:
    """Any text track used to stand in for speech."""
    if not video.info.has_sound or not isolated(has_text_track, video.path):
        return False
    was_heard = any(passage.source == SPEECH for passage in _stored(video) or ())
    return not was_heard and not isolated(has_subtitles, video.path)


@fix(1, read_subtitles_and_titles)
def reads_otherwise_now(video: OlderVideo) -> bool:
    """Of the tracks inside a file, only the opening is compared, as the rest would cost as much."""
    if video.info.kind == "still":
        return False
    if (stored := _stored(video)) is None:
        return any((video.library.store / read_subtitles_and_titles.name).glob("*/output*"))
    duration, records = video.info.duration, video.library.catalogue.files_of(video.id)
    sidecars = {file for record in records for file in Sidecars.beside(record).files}
    at_hand = set(filter(is_there, sidecars))
    read = container_passages(video.id, duration, video.path, OPENING_SECONDS)[0]
    read += [p for file in at_hand for p in sidecar_passages(video.id, duration, file)[0]]

    now = {(passage.source, storable(passage.text)) for passage in read}
    if not now <= {(passage.source, passage.text) for passage in stored}:
        return True
    subtitles = [passage for passage in stored if passage.source == SUBTITLES]
    if any((passage.end or 0) > duration for passage in subtitles):
        return True
    opening = {(p.source, p.text) for p in subtitles if (p.start or 0) < OPENING_SECONDS - 60}
    return at_hand == sidecars and not opening <= now


def _stored(video: OlderVideo) -> list[Passage] | None:
    """None if there is no table of passages to tell."""
    tables = video.library.store / join_passages.name
    table = _table(video.library, tables.stat().st_mtime_ns) if tables.exists() else None
    return list(read_passages(table, video.id)) if table else None


@lru_cache(maxsize=1)
def _table(library: Library, version: int) -> Path | None:
    """Finding it reads a recipe that lists every video."""
    found = library.find_whole(join_passages)
    return found[1] if found else None
