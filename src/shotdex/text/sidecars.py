"""Keep track of the files beside videos, which change while the videos do not."""

# ruff: noqa: PTH116, PTH118, PTH119, PTH120, PTH122

import bisect
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.limits import SUBTITLES
from shotdex.inputs.text import read_bytes
from shotdex.inputs.transcripts import SUBTITLE_FORMATS
from shotdex.library.identity import content_id
from shotdex.library.library import Library
from shotdex.library.walk import signature
from shotdex.methods.names import FileNames
from shotdex.storage import write_json

INFO_JSON, META_XML = ".info.json", "_meta.xml"

_FILE = "sidecars.json"
_KINDS = (*SUBTITLE_FORMATS, INFO_JSON, META_XML)
_CATALOGUE_NAMES = [
    f"{name}.{suffix}"
    for name in ("catalogue", "catalog", "metadata")
    for suffix in ("csv", "tsv", "xlsx")
]
_LONGEST_TRACK_NAME = 24


class Sidecar(NamedTuple):
    """`kind` is the name's ending; `track` what stands before it, as in film.en.srt."""

    path: str
    kind: str
    track: str
    content: str
    stands_for_speech: bool


class Beside(NamedTuple):
    """A video's sidecar files, and its (title, description) rows in catalogues."""

    files: list[Sidecar]
    rows: list[list[str]]


def known_sidecars(library: Library) -> dict[str, Beside]:
    """By video, as of the last scan."""
    return {
        video: Beside(list(map(Sidecar._make, files)), rows)
        for video, (files, rows) in _stored(library)["videos"].items()
    }


def scan_sidecars(library: Library, catalogue: str | None = None) -> None:
    """Look beside every video that is present; a missing one keeps what it had.

    Only files whose size or times are new are read.
    """
    # Paths are strings here: with many thousand files, pathlib would take most of the time.
    stored, present = _stored(library), library.catalogue.present_paths()
    stills, seen, warnings = library.catalogue.stills(), {}, []
    videos: dict[str, Beside] = defaultdict(lambda: Beside([], []))

    moving = [path for path, video in present.items() if video not in stills]
    for owner, path, kind, track in _sidecars_of(moving):
        try:
            now, known = signature(os.stat(path)), stored["files"].get(path)
            if not known or known[0] != now:
                has_cues = kind in SUBTITLE_FORMATS and _has_cues(Path(path))
                known = [now, content_id(Path(path)), has_cues]
        except (OSError, UserError) as error:
            warnings.append(
                str(error) if isinstance(error, UserError) else f"{path} cannot be read"
            )
            continue
        seen[path] = known
        files = videos[present[owner]].files
        if all(file.content != known[1] for file in files):  # copies of a video bring their own
            files.append(Sidecar(path, kind, track, known[1], known[2] and "forced" not in track))

    for owner, row in _catalogue_rows(library, list(present), catalogue, warnings):
        videos[present[owner]].rows.append(row)

    away = library.catalogue.live_videos() - set(present.values())
    kept = {video: beside for video, beside in stored["videos"].items() if video in away}
    scanned = json.loads(
        json.dumps(
            {"files": seen, "videos": kept | videos, "warnings": warnings, "catalogue": catalogue}
        )
    )
    if scanned != stored:
        write_json(library.folder / _FILE, scanned, compact=True)


def forget_sidecars(library: Library, live: Collection[str]) -> None:
    """Drop what is recorded of other videos. Warnings may name them; the next scan renews those."""
    stored = _stored(library)
    videos = {video: beside for video, beside in stored["videos"].items() if video in live}
    paths = {file[0] for files, _ in videos.values() for file in files}
    files = {path: known for path, known in stored["files"].items() if path in paths}
    kept = stored | {"files": files, "videos": videos, "warnings": []}
    write_json(library.folder / _FILE, kept, compact=True)


def sidecar_warnings(library: Library) -> list[str]:
    return _stored(library).get("warnings", [])


def _stored(library: Library) -> dict[str, Any]:
    path = library.folder / _FILE
    return json.loads(path.read_text()) if path.exists() else {"files": {}, "videos": {}}


def _has_cues(path: Path) -> bool:
    data = read_bytes(path, SUBTITLES).replace(b"\0", b"")  # UTF-16
    return b"-->" in data or b"Dialogue:" in data


def _sidecars_of(media: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The media file, its sidecar, and that one's kind and track."""
    for folder, paths in _by_folder(media).items():
        listed = ((name, _fold(name)) for name in _listing(folder))
        found = [(name, folded) for name, folded in listed if folded.endswith(_KINDS)]
        named = defaultdict(list)
        for path in paths if found else ():
            name = _fold(os.path.basename(path))
            for form in {name, os.path.splitext(name)[0]}:
                named[form].append(path)
        stems = sorted(named)
        for name, folded in found:
            kind = next(filter(folded.endswith, _KINDS))
            base = folded.removesuffix(kind)
            if kind != META_XML:
                owners, track = _owners(base, kind, named)
            else:  # it describes a whole item: a folder, or files named after it
                whole = base == _fold(os.path.basename(folder))
                inside = stems if whole else _named_after(base, stems)
                owners, track = sorted({path for stem in inside for path in named[stem]}), ""
            yield from ((owner, os.path.join(folder, name), kind, track) for owner in owners)


def _by_folder(paths: list[str]) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in paths:
        folders[os.path.dirname(path)].append(path)
    return folders


def _named_after(base: str, stems: list[str]) -> list[str]:
    """Among sorted `stems`."""
    near = stems[bisect.bisect_left(stems, base) : bisect.bisect_left(stems, f"{base}a")]
    return [stem for stem in near if stem == base or stem.startswith((f"{base}_", f"{base}."))]


def _owners(base: str, kind: str, named: Mapping[str, list[str]]) -> tuple[list[str], str]:
    stem = base
    while stem not in named and "." in stem and kind in SUBTITLE_FORMATS:
        stem = stem.rpartition(".")[0]
    track = base[len(stem) + 1 :]
    return named.get(stem, []) if len(track) <= _LONGEST_TRACK_NAME else [], track


def _catalogue_rows(
    library: Library, media: list[str], given: str | None, warnings: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """From the catalogue in the settings, and from those that lie among the videos."""
    roots, below = set(library.catalogue.roots()), defaultdict[Path, list[str]](list)
    alone = set(map(str, roots))
    for parent, paths in _by_folder([path for path in media if path not in alone]).items():
        for folder in (Path(parent), *Path(parent).parents):
            below[folder] += paths
            if folder in roots:
                break
    catalogues = {
        folder / name: paths
        for folder, paths in below.items()
        for name in _listing(folder)
        if name.lower() in _CATALOGUE_NAMES
    }
    for catalogue, paths in (catalogues | ({Path(given): media} if given else {})).items():
        from shotdex.inputs.archive_catalogue import read_archive_catalogue

        try:
            entries, names = read_archive_catalogue(catalogue), FileNames(paths)
        except UserError as error:
            # One that has served before may be on an unplugged drive.
            if str(catalogue) == given and given != _stored(library).get("catalogue"):
                raise
            warnings.append(str(error))
            continue
        unknown = []
        for entry in entries:
            try:
                beside = str(catalogue.parent / entry.file)
                name = names.find(beside) or names.find(entry.file, entry.where)
            except UserError as error:
                warnings.append(str(error))
                continue
            if name:
                yield name, [entry.title, entry.description]
            else:
                unknown.append(entry)
        if unknown:
            example = f"such as {unknown[0].file!r} ({unknown[0].where})"
            warnings.append(f"{len(unknown)} catalogue rows name no file in the library, {example}")


def _listing(folder: str | Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except OSError:
        return []


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
