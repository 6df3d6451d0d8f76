"""Indexing beside PySceneDetect and vPDQ, and queries as the library grows a hundredfold.

    python benchmarks/copy_speed.py index DATA WORK --peers PYTHON
    python benchmarks/copy_speed.py query DATA WORK --peers PYTHON
    python benchmarks/copy_speed.py growth DATA WORK
    python benchmarks/copy_speed.py within DATA WORK

`within` times the search of the video folder against itself, and checks it against copies.tsv.
The library grows by one video of three hours: pans across the Corel photos, with a real clip
hidden in it. The video is kept in WORK, as are the queries of copy_accuracy.py.
"""

import argparse
import csv
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from copy_accuracy import BASES, ours, peer, prepare, score, shotdex

from shotdex.media.decode import frames
from shotdex.media.encode import write_video
from shotdex.media.probe import probe

RATE, SIZE, GROWTH = 3, (192, 108), 100


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    yield
    print(f"{name}: {time.perf_counter() - wall:.1f} s, {sum(os.times()[:4]) - cpu:.1f} s of CPU")


def index(paths, library):
    return shotdex("index", *paths, "--only", "shots,fingerprints", "--library", library)


def beside_peers(data, work, python):
    # OpenCV's builds, which PySceneDetect reads with, have no decoder for AV1.
    videos = sorted(
        p for p in (data / "videos").iterdir() if p.suffix not in (".tsv", ".txt", ".vtt")
    )
    videos = [path for path in videos if "av1" not in path.name]
    hours = sum(probe(path).duration for path in videos) / 3600
    shutil.rmtree(library := work / "speed-library", ignore_errors=True)
    with timed(f"shotdex, {hours * 60:.1f} min"):
        index(videos, library)
    for stage in ("decoded", "fingerprints", "copies"):
        size = sum(path.stat().st_size for path in (library / "artifacts" / stage).rglob("*"))
        print(f"  {stage}: {size / 1e6 / hours:.1f} MB an hour")
    if python:
        with timed("PySceneDetect, then vPDQ"):
            peer(python, "index", videos)


def query_beside_vpdq(data, work, python):
    """One query of 70 s in a small library, in turns. Hashing the references is no part of it."""
    clips, query = sorted((data / "msrvtt").glob("*.mp4"))[:8], data / "videos" / "tos-battle.webm"
    index(clips, library := work / "query-library")
    for _ in range(3):
        with timed("shotdex"):
            ours(library, [query])
        for name, queries in (("vPDQ", [query]), ("  less its references", [])) if python else ():
            with timed(name):
                peer(python, "vpdq", clips, queries)


def within(data, work):
    def table(name):
        with (data / "videos" / name).open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    index([data / "videos"], library := work / "speed-library")
    with tempfile.TemporaryDirectory() as os.environ["SHOTDEX_CACHE"]:
        for name in ("Within the library", "Again"):
            with timed(name):
                matches = ours(library, [])
    found = {
        frozenset(Path(path).name for path in match[:2]) for match in matches if match[4] >= 0.5
    }
    family = {row["file"]: row["family"] for row in table("manifest.tsv")}
    known = {frozenset((row["a"], row["b"])) for row in table("copies.tsv")}
    across = sum(len({family[name] for name in pair}) > 1 for pair in found)
    print(f"{len(known & found)} of {len(known)} known pairs found; {across} across families")


def pans(photos, seconds):
    rng = np.random.default_rng(0)
    for path in photos:
        photo = cv2.resize(cv2.imread(str(path))[..., ::-1], (300, 200))
        for x, y in np.linspace(*rng.uniform(0, (108, 92), (2, 2)), round(RATE * seconds)):
            yield np.ascontiguousarray(photo[int(y) :, int(x) :][: SIZE[1], : SIZE[0]])


def haystack(data, needle, seconds):
    """`seconds` of pans, with the needle's frames exactly in the middle."""
    photos = sorted((data / "corel5k").rglob("*.jp*g"))
    half, each = len(photos) // 2, np.ceil(seconds / len(photos))
    yield from pans(photos[:half], each)
    step = 0
    for frame in frames(needle, probe(needle)):
        if frame.time * RATE + 1e-3 >= step:
            step += 1
            yield cv2.resize(frame.rgb(SIZE[0]), SIZE)
    yield from pans(photos[-half:], each)


def growth(data, work):
    references, queries = prepare(data, work, "test", BASES)
    copied = {plan.truth.video for plan in queries.values() if plan.truth}
    few, seconds = [], 0.0
    for path in sorted(copied & set(references), key=lambda path: probe(path).duration):
        if seconds < 100:
            few, seconds = [*few, path], seconds + probe(path).duration
    asked = {q: p for q, p in queries.items() if not p.truth or p.truth.video in few}
    asked = dict(list(asked.items())[::7])

    needle, long = data / "videos" / "cockatoo.mp4", work / "long.mp4"
    if not long.exists():
        write_video(long, haystack(data, needle, GROWTH * seconds), RATE)
    for name, paths in (("small", few), ("large", [*few, long])):
        print(index(paths, library := work / f"{name}-library"), end="")
        with timed(f"{len(asked)} queries in the {name} library"):
            matches = ours(library, asked, "--cores", "1")
        result = score(matches, asked, 0.5)
        print(f"  {result['found']} copies found, {result['false alarms']} false alarms")

    excerpt = [frame.rgb(480) for frame in frames(needle, probe(needle), 5, 8)]
    write_video(work / "needle.mp4", excerpt, round(len(excerpt) / 3))
    due = (probe(long).duration - probe(needle).duration) / 2 + 5
    print(f"Three seconds due at {due:.1f} s:", ours(library, [work / "needle.mp4"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("index", "query", "growth", "within"))
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("--peers", metavar="PYTHON")
    args = parser.parse_args()
    if compare := {"index": beside_peers, "query": query_beside_vpdq}.get(args.what):
        compare(args.data, args.work, args.peers)
    else:
        {"growth": growth, "within": within}[args.what](args.data, args.work)


if __name__ == "__main__":
    main()
