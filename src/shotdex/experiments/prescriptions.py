"""Give each file of a collection the shots and keyframes that its reference prescribes."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.shot_reference import read_shot_reference
from shotdex.library.prescription import GivenShot, Prescription
from shotdex.library.walk import walk
from shotdex.media.formats import is_still
from shotdex.methods.names import FileNames
from shotdex.methods.part import KEYFRAME_ENDING
from shotdex.storage import digest


def prescriptions(
    files: Mapping[str, Path], reference: Path, keyframes: Path | None
) -> dict[Path, Prescription]:
    """`files` are the collection's media by name. The reference may cover more than these."""
    pictures = _keyframes_by_shot(keyframes) if keyframes else {}
    names, found = FileNames(files), {}
    for written, given in read_shot_reference(reference).items():
        name = names.find(written, str(reference)) or names.find(given.alias or written)
        if name is None:
            continue
        in_frames = given.unit == "frames"
        shots = tuple(
            # A reference counts a shot's last frame in.
            GivenShot(shot.id, shot.start, shot.end + in_frames, tuple(pictures.get(shot.id, ())))
            for shot in given.shots
        )
        stamps = [pictures[shot.id] for shot in shots if shot.keyframes]
        found[files[name]] = Prescription(shots, in_frames, digest(stamps))

    if lacking := [
        name for name, path in files.items() if path not in found and not is_still(path)
    ]:
        raise UserError(f"{reference} has no shots for {len(lacking)} files, such as {lacking[0]}")
    if keyframes and not any(shot.keyframes for p in found.values() for shot in p.shots):
        raise UserError(f"no picture in {keyframes} is named after a shot of {reference}")
    return found


def _keyframes_by_shot(folder: Path) -> dict[str, dict[str, tuple[int, int]]]:
    """For each shot, its pictures' paths with their size and time."""
    pictures: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for path, status in sorted(walk([folder]).items()):
        if is_still(path) and not isinstance(status, OSError):
            shot = KEYFRAME_ENDING.sub("", path.stem)
            pictures[shot][str(path)] = (status.st_size, int(status.st_mtime))
    return dict(pictures)
