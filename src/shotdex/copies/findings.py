"""Keep what each library video was found to share, so that it is looked up only once.

Of two videos, the one looked up later meets the other in the index. So after an addition only the
new videos need their turn.
"""

import json
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shotdex.copies.edits import Edits
from shotdex.copies.evidence import Evidence
from shotdex.copies.spans import Span
from shotdex.storage import digest, remove, write_json

if TYPE_CHECKING:
    from shotdex.copies.fingerprints import Tally


class Findings(NamedTuple):
    """`shared` is by video. `unsure` says that the file was wanted and out of reach."""

    shared: dict[str, list[Span]]
    unsure: bool = False


class KeptFindings:
    """A file for each video, so that an interrupted comparison goes on where it stopped."""

    def __init__(self, folder: Path, tallies: Mapping[str, "Tally"]) -> None:
        self._folder = folder
        self._paths = {video: folder / f"{digest(t)}.json" for video, t in tallies.items()}

    def load(self) -> dict[str, Findings]:
        """Those of the videos in the index. What was kept of any other video is erased."""
        present = set(self._folder.glob("[!.]*"))
        for outdated in present - set(self._paths.values()):
            remove(outdated)
        kept = {}
        for video, path in self._paths.items():
            if path in present and (stored := _read(path)):
                live = {other: s for other, s in stored.shared.items() if other in self._paths}
                kept[video] = stored._replace(shared=live)
                if len(live) < len(stored.shared):
                    self.save(video, kept[video])
        return kept

    def save(self, video: str, findings: Findings) -> None:
        shared = {other: list(map(astuple, spans)) for other, spans in findings.shared.items()}
        write_json(self._paths[video], [shared, findings.unsure], compact=True)


def _read(path: Path) -> Findings | None:
    try:
        shared, unsure = json.loads(path.read_bytes())
        return Findings({other: list(map(_span, shared[other])) for other in shared}, unsure)
    except (OSError, ValueError, TypeError):  # damaged, so the video takes its turn again
        return None


def _span(stored: list) -> Span:
    a, b, c, d, score, seen, heard, edits = stored
    edits = Edits._make(tuple(value) if isinstance(value, list) else value for value in edits)
    return Span(a, b, c, d, score, Evidence(*seen) if seen else None, heard, edits)
