"""Group files that are copies of each other from end to end, and pick the best of each group."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from shotdex.copies.detector import Copy
from shotdex.copies.edits import COLOUR_REMOVED, CROPPED, INSET
from shotdex.media.info import MediaInfo

_WHOLE_SHARE = 0.93


class Group(NamedTuple):
    number: int
    best: Path


def whole_file_groups(
    copies: Iterable[Copy], info_of: Callable[[Path], MediaInfo]
) -> dict[Path, Group]:
    """The group of each file that has a whole duplicate."""
    rows = defaultdict(list)
    for copy in (copy for copy in copies if copy.is_copy):
        rows[copy.query, copy.video].append(copy)

    members: dict[Path, frozenset[Path]] = {}
    edits: dict[Path, set[str]] = defaultdict(set)
    for (query, video), shared in rows.items():
        ours, theirs = info_of(query), info_of(video)
        if (
            ours.kind == theirs.kind
            and _covers([(copy.query_start, copy.query_end) for copy in shared], ours.duration)
            and _covers([(copy.start, copy.end) for copy in shared], theirs.duration)
        ):
            joined = frozenset({query, video}).union(members.get(query, ()), members.get(video, ()))
            members |= dict.fromkeys(joined, joined)
            for edit in (edit for copy in shared for edit in copy.edits):
                own = edit.removeprefix("source ")
                edits[query if own == edit else video].add(own)

    groups: dict[Path, Group] = {}
    for number, paths in enumerate(sorted(map(sorted, set(members.values()))), 1):
        best = max(paths, key=lambda path: _quality(path, info_of(path), edits[path]))
        groups |= dict.fromkeys(paths, Group(number, best))
    return groups


def _covers(stretches: list[tuple[float, float]], duration: float) -> bool:
    covered = reached = 0.0
    for start, end in sorted(stretches):
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return covered >= min(_WHOLE_SHARE * duration, duration - 0.5)


def _quality(path: Path, info: MediaInfo, edits: set[str]) -> tuple[int, ...]:
    """A file that is there, with its picture whole; then pixels, sound, colours and bytes.

    A link comes after its target, or keeping only the best would lose the footage.
    """
    size, pixels = path.stat().st_size if path.exists() else 0, info.width * info.height
    is_whole, has_colour = edits.isdisjoint({CROPPED, INSET}), COLOUR_REMOVED not in edits
    return size > 0, is_whole, pixels, info.has_sound, has_colour, size, not path.is_symlink()
