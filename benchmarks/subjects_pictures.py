"""Subjects of silent videos without titles, from their pictures and text on screen.

    shotdex index DATA/msrvtt --only pictures[,screen-text] --library LIBRARY
    python benchmarks/subjects_pictures.py DATA LIBRARY

A clip has a subject if a quarter of its human captions use one of the subject's words, which are
model-written.
"""

import argparse
import csv
import re
from collections import defaultdict
from pathlib import Path

from shotdex.evaluation.subject_scores import subject_scores
from shotdex.inputs.names import Name
from shotdex.library.library import Library
from shotdex.subjects.labelling import label_library

WORDS = {
    "animals": "animals?|dogs?|cats?|horses?|birds?|fish|pupp(y|ies)|monkeys?",
    "cars": "cars?|vehicles?|driving",
    "cartoons": "cartoons?|animated|animation|anime",
    "cooking": "cook(s|ing)?|food|kitchen|ingredients|dish|recipe|chef",
    "dance": "danc(e|es|ing|ers?)",
    "fashion": "fashion|makeup|models?|runway",
    "music": "music|sing(s|ing|ers?)?|songs?|guitar|piano|band",
    "news": "news|reporter|anchor",
    "sport": "sports?|football|soccer|basketball|tennis|wrestl(ing|ers?)|baseball|match",
    "video games": "video ?games?|gameplay|minecraft",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("library", type=Path)
    args = parser.parse_args()
    captions = defaultdict(list)
    with (args.data / "msrvtt" / "captions.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            captions[row["file"]].append(row["caption"])
    truth = {
        subject: [
            clip
            for clip, texts in captions.items()
            if 4 * sum(bool(re.search(rf"\b({words})\b", text)) for text in texts) >= len(texts)
        ]
        for subject, words in WORDS.items()
    }
    print("chance AP", round(sum(map(len, truth.values())) / len(truth) / len(captions), 3))
    for evidence, pictures in (("all that is indexed", True), ("text alone", False)):
        labels = label_library(Library(args.library), list(map(Name, WORDS)), pictures=pictures)
        answer = {
            name: [(Path(row.id).name, row.score, row.assigned) for row in labels.ranking(name)]
            for name in WORDS
        }
        measures, _ = subject_scores(answer, truth)
        print(evidence, *(f"{name} {value:.3g}" for name, value in measures.items()), sep="\t")


if __name__ == "__main__":
    main()
