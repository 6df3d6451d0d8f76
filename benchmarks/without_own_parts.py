"""What three parts of our own gain over doing without: without_own_parts.py DATA WORK [PART...]

`vp9`: finding shots with VP9's loop filter switched off. `pieces`: the first query's vector with
the stored vocabulary. `projection`: the approximate index beside FAISS's own recipes.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import faiss
import numpy as np
from generated_library import SETTINGS, Mixer, ingredients
from threadpoolctl import threadpool_limits
from timing import median_seconds

from shotdex.indexes.approximate import (
    ApproximateIndex,
    build_approximate_index,
    shortlist_length,
    training_rows,
)
from shotdex.library.records import Piece
from shotdex.media.probe import probe
from shotdex.media.vp9 import unfiltered
from shotdex.models.image_text import Encoder
from shotdex.models.source import resolve_model
from shotdex.shots.decoding import decode_piece
from shotdex.shots.tasks import KeyframeSettings, Task

REPEATS, VIDEOS, SHOTS, TOP, RECALL = 5, 2000, 100, 100, 0.995
STOCK = ("OPQ160_320,PQ160x4fs", "PCAR320,PQ160x4fs", "PQ384x4fs")
FIRST_QUERY = """import sys, time
from shotdex.models.sentences import SentenceEncoder
from shotdex.models.source import resolve_model
encoder, start = SentenceEncoder(resolve_model(sys.argv[1])), time.perf_counter()
encoder.query("a dog") if sys.argv[2] == "with" else encoder.texts(["a dog"])
print(time.perf_counter() - start)
"""


def side_by_side(name, seconds):
    """`seconds(True)` times the job with our part. The two take turns."""
    pairs = [(seconds(True), seconds(False)) for _ in range(REPEATS)]
    ours, without = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name}: {ours:.2f} s with it, {without:.2f} s without ({without / ours:.2f}x)")


def vp9(data, work):
    path = data / "videos" / "tos-excerpt-vp9.webm"
    task = Task(path, probe(path), Piece("video"), KeyframeSettings())

    def seconds(is_ours):
        with patch("shotdex.media.decode.unfiltered", unfiltered if is_ours else lambda p: p):
            start = time.perf_counter()
            decode_piece(task)
            return time.perf_counter() - start

    side_by_side("vp9", seconds)


def pieces(data, work):
    command = [sys.executable, "-c", FIRST_QUERY, SETTINGS.text.sentence_model]
    side_by_side(
        "pieces", lambda ours: float(subprocess.check_output([*command, "with" if ours else ""]))
    )


def projection(data, work):
    real, chance = ingredients(data, work), np.random.default_rng(0)
    mixer, queries = Mixer(real["pictures"]), real["captions"]
    vectors = np.concatenate([mixer.video(chance, SHOTS) for _ in range(VIDEOS)], dtype=np.float32)
    best = np.argpartition(-queries @ vectors.T, TOP)[:, :TOP]
    sample, length = vectors[training_rows([SHOTS] * VIDEOS)], shortlist_length(TOP)

    def recall(shortlist, length):
        found = (shortlist(query[None], length) for query in queries)
        return np.mean([np.isin(b, f).mean() for b, f in zip(best, found, strict=True)])

    def report(name, size, shortlist):
        """A query also scores its shortlist exactly, so a longer one costs time."""
        needed = next(n for n in range(200, 20_000, 200) if recall(shortlist, n) >= RECALL)
        with threadpool_limits(1):
            seconds = median_seconds(lambda q: vectors[shortlist(q[None], needed)] @ q, queries)
        print(
            f"{name}: {size} bytes a vector; recall {recall(shortlist, length):.3f} among {length};"
            f" {RECALL} among {needed}, in {seconds * 1000:.2f} ms"
        )

    with TemporaryDirectory() as temporary:
        folder, all_new = Path(temporary, "codes"), np.full(len(vectors), -1)
        typical = Encoder(resolve_model(SETTINGS.pictures.model)).generic_queries()
        build_approximate_index(folder, vectors.__getitem__, sample, typical, None, all_new)
        ours = ApproximateIndex(folder)
        size = np.load(folder / "codes.npy").shape[1]
        report("ours", size, ours.shortlist)
    centre = sample.mean(axis=0)
    for recipe in STOCK:
        stock = faiss.index_factory(vectors.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
        stock.train(sample - centre)
        stock.add(vectors - centre)
        report(recipe, stock.sa_code_size(), lambda q, n, s=stock: s.search(q, n)[1][0])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (vp9, pieces, projection)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.data, args.work)
