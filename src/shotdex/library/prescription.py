"""Shots and keyframes that a collection gives for a video, in place of those we would find."""

import json
from dataclasses import asdict, dataclass
from typing import NamedTuple


class GivenShot(NamedTuple):
    """From `start` up to but excluding `end`; `keyframes` are paths of pictures."""

    id: str
    start: float
    end: float
    keyframes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prescription:
    """`in_frames` says that shots are given as frame numbers from 0, not as seconds."""

    shots: tuple[GivenShot, ...]
    in_frames: bool = False
    keyframe_digest: str = ""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Prescription":
        fields = json.loads(text)
        shots = [GivenShot(name, a, b, tuple(paths)) for name, a, b, paths in fields.pop("shots")]
        return cls(tuple(shots), **fields)
