"""Mean AP of `shotdex tags` on a photo set's test split, and how well `assigned` finds things.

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
from shotdex.tags.results import THRESHOLD
from shotdex.tags.tagger import Tagger

# What most pictures show somewhere, and Corel's keyword for it.
COMMON = {
    "person": "people",
    "water": "water",
    "sky": "sky",
    "tree": "tree",
    "building": "buildings",
}
ANIMALS_AND_PLANTS = {
    *("bear", "birds", "cat", "tiger", "fox", "horses", "foals", "mare", "polar", "coyote", "elk"),
    *("deer", "zebra", "rodent", "caribou", "elephant", "giraffe", "nest"),
    *("flowers", "plants", "leaf", "petals", "tulip"),
}


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def shotdex(*words):
    command = [sys.executable, "-m", "shotdex", *map(str, words), "--format", "json"]
    return json.loads(subprocess.check_output(command))


class PhotoSet:
    def __init__(self, folder, work, flags):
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
        shotdex(
            "index",
            *(self.photos / n for n in self.test),
            "--only",
            "pictures",
            *flags,
            *self.library,
        )

    def truth(self, names, concepts=None):
        labels = set(self.labels)
        return np.array(
            [[(name, c) in labels for c in concepts or self.concepts] for name in names]
        )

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

    def presence(self):
        """Lines on the tags that `shotdex tags` gives with no options."""
        rows = shotdex("tags", *self.library)
        found = {(Path(row["video"]).name, row["concept"]) for row in rows}
        yield f"{len(found) / len(self.test):.1f} tags a photo"
        for concept, keyword in COMMON.items():
            assigned = np.array([(name, concept) in found for name in self.test])
            if (truth := self.truth(self.test, [concept, keyword]).any(axis=1)).any():
                yield f"{concept}: {precision_and_recall(truth, assigned)}"
        nature = self.truth(self.test, ANIMALS_AND_PLANTS).any(axis=1)
        nature &= ~self.truth(self.test, ["person", "people", "man", "woman", "girl"]).any(axis=1)
        wrong = [(name, "person") in found for name in np.array(self.test)[nature]]
        yield f"person: on {sum(wrong)} of {len(wrong)} photos of animals and plants"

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


def precision_and_recall(truth, assigned):
    return f"precision {truth[assigned].mean():.2f}, recall {assigned[truth].mean():.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("work", type=Path, help="a folder for the libraries, kept for next time")
    parser.add_argument("--sets", nargs="+", default=["corel5k", "coco"])
    parser.add_argument("--baselines", action="store_true")
    parser.add_argument("--model", help="instead of the default picture model")
    args = parser.parse_args()
    flags = ["--model", args.model] if args.model else []

    for name in args.sets:
        photos = PhotoSet(args.data.absolute() / name, args.work / name, flags)
        for line in photos.presence():
            print(f"{name}, general list, {line}")
        truth = photos.truth(photos.test)
        runs = {"by name": None, "five examples": photos.training_labels(5)}
        for run, labels in (runs | {"all labels": photos.training_labels()}).items():
            scores = photos.tag(labels)
            assigned = precision_and_recall(truth, scores > THRESHOLD)
            print(f"{name}, {run}: {average_precision_score(truth, scores):.3f}; {assigned}")
        for run, scores in photos.baselines() if args.baselines else ():
            print(f"{name}, {run}: {average_precision_score(truth, scores):.3f}")


if __name__ == "__main__":
    main()
