"""Does search know when it has found something, in four languages?

    python benchmarks/search_confidence.py LIBRARY [--split tuning]

LIBRARY is an index of the public data's `videos`. The queries of search_queries.tsv, their
translations and the files that answer them are model-labelled; half have no answer.
"""

import argparse
import csv
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

import numpy as np

from shotdex.inputs.topics import Topic
from shotdex.library.library import Library
from shotdex.search.confidence import scale_of_examples, scale_of_words
from shotdex.search.searcher import Searcher

LANGUAGES = ("en", "de", "ru", "zh")
BANDS = (0, 0.25, 0.5, 0.75, 1.01)


def is_right(hit, row):
    return any(fnmatch(Path(hit.video).name, pattern) for pattern in row["files"].split(","))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library")
    parser.add_argument("--split", choices=("tuning", "test"), default="test")
    args = parser.parse_args()
    with Path(__file__).with_name("search_queries.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == args.split]
    searcher, present = Searcher(Library(args.library)), np.array([bool(r["files"]) for r in rows])
    calibration, firsts = searcher.pictures.encoder.calibration, []
    print(f"words: {scale_of_words(calibration)}\nexamples: {scale_of_examples(calibration)}")
    print("language  reciprocal rank  first is likely: present  absent")
    for language in LANGUAGES:
        answers = [searcher.search([Topic("1", row[language])], 50) for row in rows]
        rights = [[is_right(h, row) for h in hits] for hits, row in zip(answers, rows, strict=True)]
        ranks = np.array([1 / (right.index(True) + 1) if any(right) else 0 for right in rights])
        likely = np.array([hits[0].is_likely for hits in answers])
        shares = f"{likely[present].mean():24.2f} {likely[~present].mean():7.2f}"
        print(f"{language:9} {ranks[present].mean():15.2f}  {shares}")
        firsts += [(hits[0].confidence, r[0]) for hits, r in zip(answers, rights, strict=True)]

    confidences, right = np.array(firsts).T
    for low, high in pairwise(BANDS):
        band = (confidences >= low) & (confidences < high)
        print(f"confidence from {low:.2f}: {band.sum()} first hits, {right[band].mean():.2f} right")


if __name__ == "__main__":
    main()
