"""Score shot boundaries on real edits and on splices of real shots, beside other detectors."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import shot_peers
from shot_splices import STYLES, labelled_videos, source_shots, splice

from shotdex.media.decode import frames
from shotdex.media.probe import probe
from shotdex.shots.files import find_shots

TOLERANCE_SECONDS = 0.1
TRANSITIONS_A_VIDEO = 20


def build_sets(data, split, folder, videos):
    real = labelled_videos(data, split)
    shots = source_shots(real)
    sets = {"real": real}
    for number, (name, style) in enumerate(STYLES.items()):
        sets[name] = [
            splice(
                folder / f"{name}-{i}.mp4",
                shots,
                style,
                TRANSITIONS_A_VIDEO,
                np.random.default_rng([number, i]),
            )
            for i in range(videos)
        ]
    return sets


def ours(paths):
    origins = [next(frames(path, probe(path))).time for path in paths]
    return [
        [start - origin for start, _ in found.shots[1:]]
        for found, origin in zip(find_shots(paths), origins, strict=True)
    ]


def detect(name, videos, peer_python):
    if name == "shotdex":
        return ours([video.path for video in videos])
    command = [peer_python, shot_peers.__file__, name, *(video.path for video in videos)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def compare(video, times):
    """The true boundaries that were missed and the times that were false, matching one to one."""
    false, missed = [time for time in times if video.start < time < video.end], []
    for boundary in video.boundaries:
        low, high = boundary.start - TOLERANCE_SECONDS, boundary.end + TOLERANCE_SECONDS
        if matches := [time for time in false if low <= time <= high]:
            false.remove(matches[0])
        else:
            missed.append(boundary)
    return missed, false


def summary(videos, found):
    errors = [compare(video, times) for video, times in zip(videos, found, strict=True)]
    true = Counter(boundary.kind for video in videos for boundary in video.boundaries)
    missed = Counter(boundary.kind for misses, _ in errors for boundary in misses)
    false, hits = sum(len(times) for _, times in errors), true.total() - missed.total()
    by_kind = ", ".join(f"{kind} {true[kind] - missed[kind]}/{true[kind]}" for kind in sorted(true))
    f1 = 2 * hits / (hits + false + true.total())
    return f"F1 {f1:.3f}  false {false:3}  found: {by_kind}"


def main():
    detectors = ["shotdex", *shot_peers.PEERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--split", choices=["tune", "test"], default="test")
    parser.add_argument("--videos", type=int, default=10, help="spliced videos of each style")
    parser.add_argument("--sets", nargs="+", choices=["real", *STYLES], default=["real", *STYLES])
    parser.add_argument("--detectors", nargs="+", choices=detectors, default=["shotdex"])
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the peers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sets = build_sets(args.data, args.split, Path(folder), args.videos)
        for name in args.sets:
            for detector in args.detectors:
                found = detect(detector, sets[name], args.peer_python)
                print(f"{name:9} {detector:14} {summary(sets[name], found)}", flush=True)


if __name__ == "__main__":
    main()
