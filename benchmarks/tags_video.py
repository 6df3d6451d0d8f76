"""What several keyframes and motion are worth, on MSR-VTT's clips.

A clip has a concept when at least two of its twenty captions use the word.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score
from tags_accuracy import shotdex, table

from shotdex.indexes.analysis import Analyser

ACTIONS = "walking running dancing swimming jumping fighting riding driving playing singing cooking"
THINGS = "car stage kitchen food dog water crowd cartoon baby street table woman"
SWITCHES = ("all_keyframes", "motion")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("library", type=Path, help="a folder for the library, kept for next time")
    args = parser.parse_args()

    folder, analyser = args.data / "msrvtt", Analyser()
    library = ["--library", args.library]
    shotdex("index", folder, "--only", "pictures", *library)
    captions = table(folder / "captions.tsv")
    uses = Counter((c["file"], term) for c in captions for term in {*analyser.terms(c["caption"])})
    clips = sorted({caption["file"] for caption in captions})
    for kind, words in (("actions", ACTIONS.split()), ("things", THINGS.split())):
        truth = {w: [uses[clip, analyser.terms(w)[0]] >= 2 for clip in clips] for w in words}
        truth = {word: present for word, present in truth.items() if sum(present) >= 2}
        for switch in (None, *SWITCHES):
            flags = [f"--concept={word}" for word in truth] + [f"--without={switch}"] * bool(switch)
            best = {}
            for row in shotdex("tags", "--all", *flags, *library):
                best.setdefault((Path(row["video"]).name, row["concept"]), row["score"])
            precisions = [
                average_precision_score(present, [best[clip, word] for clip in clips])
                for word, present in truth.items()
            ]
            run = f"without {switch}" if switch else "default"
            print(f"{len(truth)} {kind}, {run}: {np.mean(precisions):.3f}")


if __name__ == "__main__":
    main()
