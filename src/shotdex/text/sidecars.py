"""Keep track of the files beside videos, which change while the videos do not."""

# ruff: noqa: PTH116, PTH118, PTH119, PTH120, PTH122

import bisect
import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from shotdex.errors import UserError
from shotdex.inputs.tables import SPAN_OR_DURATION, Row
from shotdex.inputs.times import TIME_CODE
from shotdex.library.library import Library
from shotdex.library.records import FileRecord
from shotdex.library.walk import signature
from shotdex.media.row_times import row_span
from shotdex.methods.names import FileNames
from shotdex.text.sidecar_files import INFO_JSON, META_XML, TIMED_KINDS, Sidecar, judge_sidecar
from shotdex.workers import isolated

_KINDS = (*TIMED_KINDS, INFO_JSON, META_XML)
_CATALOGUE_NAMES = [
    f"{name}.{suffix}"
    for name in ("catalogue", "catalog", "metadata")
    for suffix in ("csv", "tsv", "xlsx")
]
_LONGEST_TRACK_NAME = 24

_Duration = Callable[[str], float]  # of the file at a path


class CatalogueRow(NamedTuple):
    """From the spreadsheet at `path`. With times, it describes that part of the video.

    `typed` is what those were worked out from. For a time code, that takes the file.
    """

    title: str
    description: str
    path: str = ""
    start: float | None = None
    end: float | None = None
    typed: str = ""

    @property
    def content(self) -> tuple:
        return self[:2] if self.start is None else (*self[:2], self.start, self.end)


class Sidecars(NamedTuple):
    """The text that comes with a file or a video, from outside it."""

    files: list[Sidecar]
    rows: list[CatalogueRow]

    @classmethod
    def of(cls, stored: Sequence[list]) -> "Sidecars":
        return cls([Sidecar(*file) for file in stored[0]], [CatalogueRow(*r) for r in stored[1]])

    @classmethod
    def beside(cls, record: FileRecord) -> "Sidecars":
        return cls.of(json.loads(record.sidecars or "[[], []]"))


def known_sidecars(library: Library) -> dict[str, Sidecars]:
    """By video: what each of its files had when it was last seen, those that are present first."""
    known: dict[str, Sidecars] = defaultdict(lambda: Sidecars([], []))
    for video, stored in library.catalogue.sidecars():
        files, rows = Sidecars.of(json.loads(stored))
        contents = {file.content for file in known[video].files}
        known[video].files.extend(
            {f.content: f for f in files[::-1] if f.content not in contents}.values()
        )
        known[video].rows.extend(rows)
    return known


def scan_sidecars(library: Library, catalogue: str | None = None) -> list[str]:
    """Look beside every file that the scan has just found. Returns what to warn of.

    Only sidecars whose size or times are new are read. What cannot be seen or read now stays.
    """
    records = library.catalogue.files("present", "missing", "skipped", "removed", "forgotten")
    before = {str(record.path): Sidecars.beside(record) for record in records if record.video}
    stills, warnings = library.catalogue.stills(), list[str]()
    videos = {str(record.path): record.video for record in records if record.video}

    def duration(path: str) -> float:
        return library.catalogue.info(videos[path]).duration if path in videos else 0.0

    moving = [record for record in records if record.content not in stills]
    files = _files_by_owner(moving, before, duration, warnings)
    rows = _rows_by_owner(library, records, catalogue, before, duration, warnings)

    changed = []
    for record in (record for record in records if record.video):
        had = before[path := str(record.path)]
        if (now := Sidecars(files.get(path, had.files), rows[path])) != had:
            changed.append(record._replace(sidecars=json.dumps(now) if any(now) else None))
    with library.catalogue.transaction():
        library.catalogue.put_files(changed)
    return warnings


def _files_by_owner(
    records: list[FileRecord],
    before: Mapping[str, Sidecars],
    duration: _Duration,
    warnings: list[str],
) -> dict[str, list[Sidecar]]:
    """With an entry for each file that can be seen."""
    # Paths are strings here: with many thousand files, pathlib would take most of the time.
    folders, owned = defaultdict(list), dict[str, list[Sidecar]]()
    for record in records:
        folders[os.path.dirname(record.location)].append(record)
    for folder, inside in folders.items():
        if present := [record for record in inside if record.state == "present"]:
            names = _listing(folder)
            seen = {os.path.join(folder, name) for name in names}
            owned |= {path: [] for record in present if (path := str(record.path)) in seen}
            for owner, path, kind, track in _sidecars_in(folder, names, inside):
                known = next((file for file in before[owner].files if file.path == path), None)
                try:
                    now = signature(os.stat(path))
                    if not known or not known.is_current(track, now):
                        known = judge_sidecar(path, kind, track, now, Path(owner), duration(owner))
                except (OSError, UserError) as error:
                    warnings.append(
                        str(error) if isinstance(error, UserError) else f"{path} cannot be read"
                    )
                if known and owner in owned:
                    owned[owner].append(known)
    return owned


def _sidecars_in(
    folder: str, names: list[str], media: list[FileRecord]
) -> Iterator[tuple[str, str, str, str]]:
    """A present file, its sidecar, and that one's kind and track."""
    listed = ((name, _fold(name)) for name in names)
    found = [(name, folded) for name, folded in listed if folded.endswith(_KINDS)]
    named = _present_by_name(media) if found else {}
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


def _present_by_name(media: list[FileRecord]) -> dict[str, list[str]]:
    """With and without the suffix. The name of a file that has gone stands for its content only."""
    holders, named = defaultdict(list), defaultdict(list)
    for record in (record for record in media if record.state == "present"):
        holders[record.content].append(str(record.path))
    for record in media:
        name = _fold(record.path.name)
        for form in {name, os.path.splitext(name)[0]}:
            if record.state == "present":
                named[form].append(str(record.path))
            else:
                named[form] += holders[record.content] if record.state == "forgotten" else []
    return named


def _named_after(base: str, stems: list[str]) -> list[str]:
    """Among sorted `stems`."""
    near = stems[bisect.bisect_left(stems, base) : bisect.bisect_left(stems, f"{base}a")]
    return [stem for stem in near if stem == base or stem.startswith((f"{base}_", f"{base}."))]


def _owners(base: str, kind: str, named: Mapping[str, list[str]]) -> tuple[list[str], str]:
    stem = base
    while stem not in named and "." in stem and kind in TIMED_KINDS:
        stem = stem.rpartition(".")[0]
    track = base[len(stem) + 1 :]
    return named.get(stem, []) if len(track) <= _LONGEST_TRACK_NAME else [], track


def _rows_by_owner(
    library: Library,
    records: list[FileRecord],
    given: str | None,
    before: Mapping[str, Sidecars],
    duration: _Duration,
    warnings: list[str],
) -> dict[str, list[CatalogueRow]]:
    """From the catalogue in the settings, and from those that lie among the videos."""
    present = {str(record.path) for record in records if record.state == "present"}
    catalogues = _catalogues_among(library, sorted(present))
    if given:
        at_hand = {record.video for record in records if record.state == "present"}
        away = (r for r in records if r.video and r.video not in at_hand and not r.origin)
        catalogues[given] = sorted(present.union(str(record.path) for record in away))

    rows, unread, spans = defaultdict(list), set(), _Spans(records, before, duration, warnings)
    for catalogue, paths in catalogues.items():
        try:
            for owner, row in _read_rows(Path(catalogue), paths, spans, warnings):
                rows[owner].append(row)
        except UserError as error:  # it may be on an unplugged drive, or half saved
            warnings.append(str(error))
            unread.add(catalogue)
    renewed = set(catalogues[given]) if given and given not in unread else set()
    for path, had in before.items():
        for row in had.rows:
            is_renewed = path in present or (row.path == given and path in renewed)
            if row.path in unread or not is_renewed:
                rows[path].append(row)
    return rows


def _catalogues_among(library: Library, media: list[str]) -> dict[str, list[str]]:
    """Each with the files in or below its folder."""
    roots, below = set(library.catalogue.roots()), defaultdict[Path, list[str]](list)
    alone, by_folder = set(map(str, roots)), defaultdict(list)
    for path in (path for path in media if path not in alone):
        by_folder[os.path.dirname(path)].append(path)
    for parent, paths in by_folder.items():
        for folder in (Path(parent), *Path(parent).parents):
            below[folder] += paths
            if folder in roots:
                break
    return {
        str(folder / name): paths
        for folder, paths in below.items()
        for name in _listing(folder)
        if name.lower() in _CATALOGUE_NAMES
    }


class _Spans:
    """The part of its file that each row of a catalogue describes."""

    def __init__(
        self,
        records: list[FileRecord],
        before: Mapping[str, Sidecars],
        duration: _Duration,
        warnings: list[str],
    ) -> None:
        self._duration, self._warnings = duration, warnings
        self._videos = {str(record.path): record.video for record in records}
        self._known = {row.typed: row for had in before.values() for row in had.rows if row.typed}
        self._clocks = cache(partial(isolated, "shotdex.media.clock:read_clock"))

    def of(self, row: Row, path: str) -> tuple:
        """Such columns may as well hold dates, so a row whose times do not fit still describes."""
        times = [row.cells.get(column, "") for column in SPAN_OR_DURATION]
        has_codes = any(map(TIME_CODE.fullmatch, times))
        typed = repr((self._videos[path], *times)) if has_codes else ""
        if known := self._known.get(typed):
            return known.start, known.end, typed
        try:
            start, end = row_span(row, Path(path), self._clocks)
            if start is not None and start >= (duration := self._duration(path)):
                raise row.mistake(f"the start ({start:g}) is past the file's end ({duration:g})")
            return start, end, typed
        except UserError as error:
            self._warnings.append(f"{error}; the row describes the whole file")
            return ()


def _read_rows(
    catalogue: Path, media: list[str], spans: _Spans, warnings: list[str]
) -> Iterator[tuple[str, CatalogueRow]]:
    from shotdex.inputs.archive_catalogue import read_archive_catalogue

    names, unknown = FileNames(media), []
    for entry in read_archive_catalogue(catalogue, warnings.append):
        try:
            beside = str(catalogue.parent / entry.file)
            name = entry.file and (names.find(beside) or names.find(entry.file, entry.row.where))
        except UserError as error:
            warnings.append(str(error))
            continue
        if name:
            span = spans.of(entry.row, name)
            yield name, CatalogueRow(entry.title, entry.description, str(catalogue), *span)
        else:
            unknown.append(entry)
    if unknown:
        example = f"such as {unknown[0].file!r} ({unknown[0].row.where})"
        warnings.append(f"{len(unknown)} catalogue rows name no file in the library, {example}")


def _listing(folder: str | Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except OSError:
        return []


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
