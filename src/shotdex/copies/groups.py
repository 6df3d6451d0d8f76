"""Group files that are copies of each other from end to end, and pick the best of each group."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from shotdex.copies.detector import Copy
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
    for copy in copies:
        if copy.is_copy:
            rows[copy.query, copy.video].append(copy)

    members: dict[Path, frozenset[Path]] = {}
    for (query, video), shared in rows.items():
        ours, theirs = info_of(query), info_of(video)
        if (
            ours.kind == theirs.kind
            and _covers([(copy.query_start, copy.query_end) for copy in shared], ours.duration)
            and _covers([(copy.start, copy.end) for copy in shared], theirs.duration)
        ):
            joined = frozenset({query, video}).union(members.get(query, ()), members.get(video, ()))
            members |= dict.fromkeys(joined, joined)

    groups: dict[Path, Group] = {}
    for number, paths in enumerate(sorted(map(sorted, set(members.values()))), 1):
        best = max(paths, key=lambda path: _quality(path, info_of(path)))
        groups |= dict.fromkeys(paths, Group(number, best))
    return groups


def _covers(stretches: list[tuple[float, float]], duration: float) -> bool:
    covered = reached = 0.0
    for start, end in sorted(stretches):
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return covered >= min(_WHOLE_SHARE * duration, duration - 0.5)


def _quality(path: Path, info: MediaInfo) -> tuple[bool, int, bool, int]:
    """A file that is there; then the most pixels, sound, and the most bytes."""
    size = path.stat().st_size if path.exists() else 0
    return size > 0, info.width * info.height, info.has_sound, size
