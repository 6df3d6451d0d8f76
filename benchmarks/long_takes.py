"""How often a search by its caption finds a three-second event first, in uncut takes.

    python benchmarks/long_takes.py DATA WORK [--split tune] [--brightness 0.08]

The takes (see made_takes.py) and their library are kept in WORK. A hit is right if it is in the
event's take and its keyframe lies within the event.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from made_takes import EVENT_SECONDS, KINDS, SIZES, SPLITS, made_takes

from shotdex.inputs.topics import Topic
from shotdex.library.library import Library
from shotdex.search.searcher import Searcher


def is_right(hit, event):
    return Path(hit.video).stem == event.take and 0 <= hit.keyframe - event.start < EVENT_SECONDS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", choices=list(SPLITS), default="test")
    parser.add_argument("--brightness", type=float, default=1.0)
    parser.add_argument("--library", type=Path, help="by default one in WORK, of the takes alone")
    parser.add_argument("--cores", default="1")
    args = parser.parse_args()
    name = f"{args.split}-{args.brightness:g}"
    takes, library = args.work / f"takes-{name}", args.library or args.work / f"library-{name}"
    events = made_takes(args.data, args.split, takes, args.brightness)
    index = ["index", takes, "--only", "pictures", "--library", library, "--cores", args.cores]
    subprocess.run([sys.executable, "-m", "shotdex", *index], check=True)

    searcher = Searcher(Library(library))
    hits = searcher.search([Topic(str(n), e.caption, ()) for n, e in enumerate(events)], top=1)
    for group in (*SIZES, *KINDS, "all"):
        right = [
            is_right(hit, event)
            for hit, event in zip(hits, events, strict=True)
            if group in (event.size, event.take, "all")
        ]
        print(f"{group:22} {sum(right):2} of {len(right)}")
    print(f"longest hit: {max(hit.end - hit.start for hit in hits):.1f} s")
    print(f"keyframes: {len(searcher.pictures.index.shots)}")


if __name__ == "__main__":
    main()
