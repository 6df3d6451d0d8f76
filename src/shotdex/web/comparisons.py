"""Look for copies in the background, and keep what was found until the library changes."""

import json
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from shotdex.errors import MediaError
from shotdex.library.library import Library
from shotdex.machine import usable_cores
from shotdex.storage import digest, remove, write_json
from shotdex.web.background import Workers
from shotdex.web.snapshot import Snapshot


class Comparisons:
    """`video` is the id of one to look up, or None to compare the whole library with itself."""

    def __init__(self) -> None:
        self.workers, self._lock = Workers(2, niceness=15), threading.Lock()
        self._begun: dict[Path, Future[None]] = {}

    def start(self, snapshot: Snapshot, video: str | None) -> None:
        with self._lock:
            if self.state(snapshot, video)["state"] in ("running", "done"):
                return
            result, path = _result(snapshot, video), snapshot.file(video) if video else None
            for outdated in set(result.parents[1].glob("*")) - {result.parent}:
                remove(outdated)
            folder = snapshot.library.folder
            self._begun[result] = self.workers.submit(_compare, folder, path, result)

    def state(self, snapshot: Snapshot, video: str | None) -> dict[str, Any]:
        result = _result(snapshot, video)
        begun = self._begun.get(result)
        is_running = begun and not begun.done()
        for found in (_result(snapshot, None), result):
            if found.exists():
                rows = json.loads(found.read_text())
                return {
                    "state": "done",
                    "rows": [row for row in rows if _has(snapshot, row, video)],
                }
        if is_running:
            progress = result.with_suffix(".progress")
            done, total = json.loads(progress.read_text()) if progress.exists() else (0, 0)
            return {"state": "running", "done": done, "total": total}
        if error := begun and begun.exception():
            return {"state": "failed", "reason": str(error)}
        return {"state": "waiting"}


def _result(snapshot: Snapshot, video: str | None) -> Path:
    index = snapshot.part("fingerprints", "shots,fingerprints")
    key = digest(str(index), index.stat().st_mtime_ns, snapshot.ids)
    name = snapshot.describe(video)["id"] if video else "all"
    return snapshot.library.cache / "comparisons" / key / f"{name}.json"


def _has(snapshot: Snapshot, row: dict[str, Any], video: str | None) -> bool:
    pair = (snapshot.ids.get(row["query"]), snapshot.ids.get(row["video"]))
    return all(pair) and (video is None or video in pair)


def _compare(library: Path, path: Path | None, result: Path) -> None:
    from shotdex.copies.batch_lookup import copies_of_files, copies_within
    from shotdex.copies.detector import CopyDetector

    def report(done: int, total: int) -> None:
        write_json(result.with_suffix(".progress"), [done, total])

    detector = CopyDetector(Library(library))
    if path:
        copies, problems = copies_of_files(detector, [path])
        if problems:
            raise MediaError(problems[0])
    else:
        copies = copies_within(detector, cores=max(1, usable_cores() // 2), report=report)
    rows = [c._asdict() | {"query": str(c.query), "video": str(c.video)} for c in copies]
    write_json(result, rows, compact=True)
