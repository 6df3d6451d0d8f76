"""MSR-VTT R@1 of shotdex's search beside a dense index that ranks clips by their best frame."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from shotdex.inputs.judgments import read_captions
from shotdex.library.library import Library
from shotdex.search.searcher import Searcher


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--dtype", default="float32", help="the peer's; bfloat16 is quicker")
    args = parser.parse_args()
    clips = args.data / "msrvtt"
    topics, judgments = read_captions(clips / "queries.tsv")
    files = [str((clips / judgment.file).resolve()) for judgment in judgments]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        index = ["index", clips.resolve(), "--only", "shots,pictures", "--library", folder]
        subprocess.run([sys.executable, "-m", "shotdex", *index], check=True)
        hits = Searcher(Library(folder)).search(topics, top=1)
        right = [hit.video == file for hit, file in zip(hits, files, strict=True)]
        print(f"shotdex: {100 * np.mean(right):.1f}")

        (folder / "sentences").write_text("\n".join(topic.text for topic in topics))
        peer = [Path(__file__).with_name("dense_index.py"), folder / "peer.npz", *files]
        peer += ["--dtype", args.dtype, "--sentences", folder / "sentences"]
        subprocess.run([sys.executable, *peer], check=True, stdout=subprocess.DEVNULL)
        dense = np.load(folder / "peer.npz")
        best = dense["owners"][(dense["sentences"] @ dense["vectors"].T).argmax(axis=1)]
        print(f"dense index: {100 * np.mean(best == np.arange(len(files))):.1f}")


if __name__ == "__main__":
    main()
