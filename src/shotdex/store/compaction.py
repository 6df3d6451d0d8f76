"""Copy videos into new batches, to merge, erase or redo some. No file is read or model loaded."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from shotdex.library.batches import batch_limit, group_into_batches, work
from shotdex.library.library import Library
from shotdex.storage import atomic
from shotdex.store.artifacts import Artifact
from shotdex.store.checksums import seal, unreached_videos
from shotdex.store.database import creating, reading
from shotdex.store.files import key_of, name_of, stored_artifacts, unreached_in

# Fewer small batches than this cost less than rewriting them.
_SMALL_BATCHES_TO_MERGE = 10

# The stage that lists a batch's videos and keyframes.
_DECODED = "decoded"

Live = Mapping[str, set[str]]


def merge_small_batches(library: Library) -> None:
    """Keep a library that grows by small additions in about as few batches as one indexed whole."""
    catalogue = library.catalogue
    if len(live := catalogue.kept_batches()) < _SMALL_BATCHES_TO_MERGE:
        return
    infos = catalogue.infos()
    works = {
        batch: sum(work(p, infos[p.video]) for p in catalogue.pieces(batch) if p.video in videos)
        for batch, videos in live.items()
    }
    limit = batch_limit(sum(works.values()))
    small = [batch for batch in live if works[batch] < limit / 2]
    if len(small) < _SMALL_BATCHES_TO_MERGE:
        return
    # Only batches that have the same things built, so that no work is lost.
    artifacts, alike = _per_batch_artifacts(library), defaultdict(list)
    for batch in small:
        alike[_built(library, artifacts, batch)].append(batch)
    for built, batches in alike.items():
        if built and len(batches) >= _SMALL_BATCHES_TO_MERGE:
            for group in group_into_batches(batches, [works[b] for b in batches], limit):
                if len(group) > 1:
                    _merge(library, built, {batch: live[batch] for batch in group})


def erase_dead_videos(library: Library) -> None:
    """Rewrite each batch whose files hold a video that is no longer kept in it."""
    artifacts = _per_batch_artifacts(library)
    for batch, videos in library.catalogue.kept_batches().items():
        built = _built(library, artifacts, batch)
        held = {piece.video for piece in library.catalogue.pieces(batch)}
        for decoded in (artifact for artifact in built if artifact.stage.name == _DECODED):
            with reading(library.path(decoded, batch)) as database:
                held.update(video for (video,) in database.execute("SELECT video FROM pieces"))
        if held - videos:
            _merge(library, built, {batch: videos})


def split_off_returned_videos(library: Library) -> None:
    """Move videos that are back in reach to new batches, without what was made in their absence.

    Their old batch stays as it is, since its other videos may be out of reach in their turn.
    """
    partial: dict[tuple[str, str], set[str]] = defaultdict(set)
    for output, videos in unreached_in(library.store):
        for video in videos:
            partial[key_of(output), video].add(name_of(output.parent))
    if not partial:
        return
    present, live = library.catalogue.present_videos(), library.catalogue.live_batches()
    alike = defaultdict(set)
    for (batch, video), folders in sorted(partial.items()):
        if video in present and video in live.get(batch, ()):
            alike[batch, frozenset(folders)].add(video)
    artifacts = _per_batch_artifacts(library)
    for (batch, to_redo), returned in alike.items():
        whole = [a for a in _built(library, artifacts, batch) if to_redo.isdisjoint(a.upstream())]
        _merge(library, whole, {batch: returned}, keep_sources=True)


def _per_batch_artifacts(library: Library) -> list[Artifact]:
    """Inputs first, so that no merged file is older than one that it was made from."""
    found = (a for a in stored_artifacts(library.store) if a.stage.scope == "batch")
    return sorted(found, key=lambda artifact: len(artifact.upstream()))


def _built(library: Library, artifacts: list[Artifact], batch: str) -> tuple[Artifact, ...]:
    return tuple(artifact for artifact in artifacts if library.path(artifact, batch).exists())


def _merge(
    library: Library, artifacts: Sequence[Artifact], live: Live, keep_sources: bool = False
) -> None:
    """The catalogue changes last, so an interruption leaves only files that nothing reads."""
    catalogue = library.catalogue
    pieces = sorted(p for batch in live for p in catalogue.pieces(batch) if p.video in live[batch])
    merged = catalogue.next_batch_id(pieces)
    for artifact in artifacts:
        sources = {library.path(artifact, batch): videos for batch, videos in live.items()}
        output = library.path(artifact, merged)
        (artifact.stage.merge or _merge_keyframe_rows)(library, artifact, live, output)
        if output.exists():  # the workflow makes the others again, from these
            seal(output, {v for path in sources for v in sources[path] & {*unreached_videos(path)}})
    with catalogue.transaction():
        catalogue.drop_batches(() if keep_sources else live)
        catalogue.add_batch(pieces)


def merge_tables(library: Library, artifact: Artifact, live: Live, output: Path) -> None:
    """Copies the live rows of each table that has a `video`, and numbers `row` afresh."""
    sources = {library.path(artifact, batch): videos for batch, videos in live.items()}
    schema: dict[str, str] = {}
    for path in sources:  # a newer batch may have a table more
        with reading(path) as source:
            schema.update(source.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL"))
    with creating(output, "".join(f"{statement};" for statement in schema.values())) as merged:
        for path, videos in sources.items():
            with reading(path) as source:
                for (table,) in source.execute("SELECT name FROM sqlite_master WHERE type='table'"):
                    _copy_rows(source, merged, table, videos)


def _copy_rows(
    source: sqlite3.Connection, merged: sqlite3.Connection, table: str, videos: set[str]
) -> None:
    rows = source.execute(f'SELECT * FROM "{table}"')
    columns = [name for name, *_ in rows.description]
    if "video" in columns:
        numbered = f'(SELECT coalesce(max(row) + 1, 0) FROM "{table}")'
        values = [numbered if name == "row" else f":{name}" for name in columns]
        named = (dict(zip(columns, row, strict=True)) for row in rows)
        insert = f'INSERT INTO "{table}" VALUES ({", ".join(values)})'
        merged.executemany(insert, (row for row in named if row["video"] in videos))


def _merge_keyframe_rows(library: Library, artifact: Artifact, live: Live, output: Path) -> None:
    """Writes nothing unless each file is a matrix with one row for each keyframe."""
    import numpy as np

    sources = [a for a in artifact.upstream().values() if a.stage.name == _DECODED]
    if output.suffix != ".npy" or len(sources) != 1:
        return
    if not all(library.path(sources[0], batch).exists() for batch in live):
        return
    blocks = []
    for batch, videos in live.items():
        with reading(library.path(sources[0], batch)) as decoded:
            owners = decoded.execute("SELECT video FROM keyframes ORDER BY row").fetchall()
        matrix = np.load(library.path(artifact, batch))
        if matrix.shape[:1] != (len(owners),):
            return
        blocks.append(matrix[np.array([video in videos for (video,) in owners], bool)])
    # A step need not know its width for a batch without keyframes.
    blocks = [block for block in blocks if len(block)] or blocks[:1]
    with atomic(output) as scratch:
        np.save(scratch, np.concatenate(blocks))
