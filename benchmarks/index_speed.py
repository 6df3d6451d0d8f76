"""Time `shotdex index --only shots,pictures` beside a dense float32 index, as whole processes."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shotdex.library.library import Library
from shotdex.notebook import LibraryView


def timed(*words):
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, words)], check=True, capture_output=True, text=True
    )
    return time.perf_counter() - start, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos")
    parser.add_argument("--limit", type=int, default=320, help="frames the peer embeds; 0 for all")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        library = ["--library", Path(folder, "library")]
        index = ["-m", "shotdex", "index", args.videos, "--only", "shots,pictures", *library]
        ours, again = timed(*index)[0], timed(*index)[0]
        search = min(timed("-m", "shotdex", "search", "a rocket", *library)[0] for _ in range(3))
        view = LibraryView(library[1])
        files = [r.path for r in Library(library[1]).catalogue.files() if r.video]
        peer = Path(__file__).with_name("dense_index.py")
        seconds, said = timed(peer, Path(folder, "peer.npz"), *files, "--limit", args.limit)
        frames, remaining = map(float, said.split())

        print(f"{len(files)} files, {view.files['duration'].sum() / 60:.1f} minutes")
        print(f"shotdex: {ours:.1f} s for {len(view.keyframes)} keyframes")
        print(f"  again: {again:.2f} s; a search from the shell: {search:.2f} s")
        print(
            f"peer: {seconds + remaining:.0f} s ({remaining:.0f} projected) for {frames:.0f} frames"
        )
        print(f"ratio: {(seconds + remaining) / ours:.1f}")


if __name__ == "__main__":
    main()
