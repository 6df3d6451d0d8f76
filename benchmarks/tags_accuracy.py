"""Mean AP of `shotdex tags` on a photo set's test split, beside plain uses of the same model.

The test photos are indexed, and the training photos given with --train, as a user would.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from shotdex.library.library import Library
from shotdex.tags.tagger import Tagger


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def shotdex(*words):
    command = [sys.executable, "-m", "shotdex", *map(str, words), "--format", "json"]
    return json.loads(subprocess.check_output(command))


class PhotoSet:
    def __init__(self, folder, work):
        self.photos, self.work = folder / "img", work
        split = table(folder / "images.tsv")
        self.train, self.test = (
            sorted(row["image"] for row in split if row["split"] == name)
            for name in ("train", "test")
        )
        self.labels = sorted((row["image"], row["concept"]) for row in table(folder / "labels.tsv"))
        self.concepts = sorted({concept for image, concept in self.labels if image in self.test})
        if (folder / "concepts.tsv").exists():
            self.concepts = [row["concept"] for row in table(folder / "concepts.tsv")]
        work.mkdir(parents=True, exist_ok=True)
        (work / "concepts.txt").write_text("\n".join(self.concepts))
        self.library = ["--library", work / "library"]
        shotdex("index", *(self.photos / n for n in self.test), "--only", "pictures", *self.library)

    def truth(self, names):
        labels = set(self.labels)
        return np.array([[(name, c) in labels for c in self.concepts] for name in names])

    def training_labels(self, most=None):
        """With `most`, that many seeded positives a concept, and nothing else of those photos."""
        rows = [row for row in self.labels if row[0] in self.train]
        random.Random(0).shuffle(rows)
        if most:
            rows = [r for c in self.concepts for r in [r for r in rows if r[1] == c][:most]]
        return rows

    def tag(self, labels=None):
        words = ["tags", "--concepts", self.work / "concepts.txt", "--all", *self.library]
        if labels:
            path = self.work / "labels.csv"
            path.write_text("\n".join(map(",".join, [("file", "concept"), *labels])))
            words += ["--train", self.photos, "--labels", path]
        scores = {(Path(r["video"]).name, r["concept"]): r["score"] for r in shotdex(*words)}
        return np.array([[scores[name, c] for c in self.concepts] for name in self.test])

    def baselines(self):
        tagger = Tagger(Library(self.work / "library"))
        train, test = (
            tagger.read_files([self.photos / name for name in names])[1].vectors
            for names in (self.train, self.test)
        )
        texts = tagger.encoder.fixed_texts([f"a photo of {c}" for c in self.concepts])
        yield '"a photo of X"', test @ texts.T
        model, scores = LogisticRegression(C=10, class_weight="balanced"), []
        for positive in self.truth(self.train).T:
            fitted = positive.any() and model.fit(train, positive)
            scores.append(fitted.decision_function(test) if fitted else np.zeros(len(test)))
        yield "logistic regression", np.array(scores).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("work", type=Path, help="a folder for the libraries, kept for next time")
    parser.add_argument("--sets", nargs="+", default=["corel5k", "coco"])
    parser.add_argument("--baselines", action="store_true")
    args = parser.parse_args()

    for name in args.sets:
        photos = PhotoSet(args.data.absolute() / name, args.work / name)
        truth = photos.truth(photos.test)
        runs = {"by name": None, "five examples": photos.training_labels(5)}
        for run, labels in (runs | {"all labels": photos.training_labels()}).items():
            scores = photos.tag(labels)
            right = truth[scores > 0.5]
            assigned = f"precision {right.mean():.2f}, recall {right.sum() / truth.sum():.2f}"
            print(f"{name}, {run}: {average_precision_score(truth, scores):.3f}; {assigned}")
        for run, scores in photos.baselines() if args.baselines else ():
            print(f"{name}, {run}: {average_precision_score(truth, scores):.3f}")


if __name__ == "__main__":
    main()
