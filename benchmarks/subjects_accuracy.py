"""Mean AP and F1 of subject labels on the TED talks, and what each kind of evidence adds.

    python benchmarks/subjects_accuracy.py DATA [--split train] [--only NAME...]

Choose settings on the training split, where the trained run is cross-validated.
"""

import argparse
import csv
import os
import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from shotdex.evaluation.subject_scores import subject_scores
from shotdex.experiments.named_run import named_run
from shotdex.inputs.documents import read_documents
from shotdex.inputs.names import Name, read_names
from shotdex.library.library import Library
from shotdex.library.settings import Text
from shotdex.subjects import default
from shotdex.subjects.corpus import Corpus
from shotdex.subjects.labelling import label_documents
from shotdex.subjects.vectors import Embedder
from shotdex.subjects.verdicts import Verdicts

FOLDS = 5
WORDS_ONLY = {"meaning": False, "expand": False}
BM25F = WORDS_ONLY | {"neighbours": False, "self_training": False}
VARIANTS = {
    "default": {},
    "no meaning": {"meaning": False},
    "no expansion": {"expand": False},
    "no similar documents": {"neighbours": False},
    "no self-training": {"self_training": False},
    "no field weights": {"title_weight": 1, "description_weight": 1},
    "words only": WORDS_ONLY,
    "BM25 with field weights": BM25F,
    "BM25": BM25F | {"title_weight": 1, "description_weight": 1},
}


def corrupted(documents, share=0.25, seed=0):
    """Transcripts without case or punctuation, and with a `share` of word errors.

    Of these, 70% are substitutions by another word of the collection that starts alike, 20%
    deletions and 10% insertions.
    """
    rng = random.Random(seed)
    spoken = [[w.strip('.,?!:;"()') for w in d.transcript.lower().split()] for d in documents]
    everything, alike = [word for words in spoken for word in words], defaultdict(list)
    for word in sorted(set(everything)):
        alike[word[:2]].append(word)

    def heard(word):
        draw = rng.random() / share
        if draw < 0.7:
            others = [other for other in rng.choices(alike[word[:2]], k=5) if other != word]
            return others[:1] or [rng.choice(everything)]
        return [] if draw < 0.9 else [word, rng.choice(everything)] if draw < 1 else [word]

    return [
        document._replace(transcript=" ".join(new for word in words for new in heard(word)))
        for document, words in zip(documents, spoken, strict=True)
    ]


def reworded(subjects):
    """The subjects in Dutch, and with descriptions. Both are model-written."""
    with Path(__file__).with_name("subjects_wordings.tsv").open(encoding="utf-8") as file:
        rows = {row["subject"]: row for row in csv.DictReader(file, delimiter="\t")}
    dutch = [Name(rows[subject.name]["dutch"]) for subject in subjects]
    return dutch, [Name(s.name, rows[s.name]["description"]) for s in subjects]


def trials(documents, examples, subjects):
    """By name, functions that give verdicts."""
    embed, corpus = Embedder(Text().sentence_model), Corpus.build(documents)
    dutch, described = reworded(subjects)

    def by_name(texts=documents, names=subjects, **settings):
        index = corpus if texts is documents else Corpus.build(texts)
        return default.classify(index, texts, [], names, embed, default.Parameters(**settings))

    def published(name, texts=documents, names=subjects, **settings):
        run = named_run(Library(os.devnull, draft=True), name, "subjects")
        run.parameters = run.parameters.model_copy(update=settings)
        return label_documents(texts, names, settings=run).verdicts

    def trained(texts, labelled):
        index = Corpus.build([*texts, *labelled])
        return default.classify(index, texts, labelled, subjects, embed, default.Parameters())

    def cross_validated():
        folds = [documents[n::FOLDS] for n in range(FOLDS)]
        found = [trained(fold, [d for d in documents if d not in fold]) for fold in folds]
        order = np.argsort(np.concatenate([range(n, len(documents), FOLDS) for n in range(FOLDS)]))
        scores, assigned, clues = zip(*found, strict=True)
        return Verdicts(np.concatenate(scores)[order], np.concatenate(assigned)[order], clues[0])

    def untitled(texts):
        return [document._replace(title="", description="") for document in texts]

    return {
        **{name: lambda s=settings: by_name(**s) for name, settings in VARIANTS.items()},
        "trained": lambda: trained(documents, examples) if examples else cross_validated(),
        "descriptions": lambda: by_name(names=described),
        "Dutch subjects": lambda: by_name(names=dutch),
        "corrupted": lambda: by_name(corrupted(documents)),
        "transcripts alone": lambda: by_name(untitled(documents)),
        "transcripts alone, corrupted": lambda: by_name(untitled(corrupted(documents))),
        **{f"CUT{n}": lambda n=n: published(f"CUT{n}") for n in range(1, 16)},
        "CUT2, corrupted": lambda: published("CUT2", corrupted(documents)),
        "CUT11, Dutch subjects": lambda: published("CUT11", names=dutch, translate=True),
        "CUT15, per document": lambda: published("CUT15", per="document"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    args = parser.parse_args()
    talks = read_documents(args.data / "talks" / "docs.jsonl", labelled=True)
    subjects = read_names(args.data / "talks" / "labels.tsv")
    scored = [talk for talk in talks if talk.split == args.split]
    examples = [talk for talk in talks if talk.split == "train" != args.split]
    truth = {s.name: [talk.id for talk in scored if s.name in talk.labels] for s in subjects}

    print("run", "AP", "F1", "precision", "recall", "assigned", sep="\t")
    for name, trial in trials(scored, examples, subjects).items():
        if not args.only or name in args.only:
            ids = [talk.id for talk in scored]
            answer = trial().answer(ids, list(truth), len(ids))
            if name.startswith("CUT"):  # a published run lists only what it assigns
                answer = {key: [row for row in rows if row[2]] for key, rows in answer.items()}
            measures = subject_scores(answer, truth)[0].values()
            print(name, *(round(value, 3) for value in measures), sep="\t", flush=True)


if __name__ == "__main__":
    main()
