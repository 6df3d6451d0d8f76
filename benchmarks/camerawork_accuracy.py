"""Score camera movement on generated and real shots, and framing on real pictures.

The real ones are model-labelled, from their pictures and from slices through time, and what was in
doubt is left out. A shot is right if its `movement` is found, with nothing else but what it
`perhaps` has too.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from camera_moves import RATE, camera_path, film

from shotdex.library.records import Piece
from shotdex.library.settings import LibrarySettings
from shotdex.media.decode import frames
from shotdex.media.encode import write_video
from shotdex.media.probe import probe
from shotdex.media.still import read_still
from shotdex.models.image_text import Encoder
from shotdex.models.source import resolve_model
from shotdex.shots.camerawork.framing import FRAMINGS, framings
from shotdex.shots.camerawork.labels import label_bytes, names_in
from shotdex.shots.camerawork.measuring import movement_seconds
from shotdex.shots.camerawork.movement import MOVEMENTS
from shotdex.shots.decoding import decode_piece
from shotdex.shots.tasks import KeyframeSettings, Task

SPLITS = ("tune", "test")
# The labels' times are rounded.
MARGIN = 0.006


def labelled(name, split):
    with Path(__file__).with_name(name).open() as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]


def samples_of(path, *span):
    return decode_piece(Task(path, probe(path), Piece("", *span), KeyframeSettings()), 1).samples


def generated_shots(data, split, count):
    """The splits share no photo."""
    photos = sorted(data.glob("coco/img/*"))[SPLITS.index(split) :: 2]
    chance = np.random.default_rng(SPLITS.index(split))
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            movement, path = MOVEMENTS[number % len(MOVEMENTS)], Path(folder, "shot.mp4")
            scene, subject = (read_still(photos[n]) for n in chance.choice(len(photos), 2, False))
            camera = camera_path(movement, chance.uniform(2, 6), chance)
            write_video(path, film(scene, subject, camera, chance), RATE)
            yield movement, [], samples_of(path)


def real_shots(data, split):
    for row in labelled("movement_labels.tsv", split):
        span = (max(float(row[edge]) - MARGIN, 0) for edge in ("start", "end"))
        yield row["movement"], row["perhaps"].split(), samples_of(data / row["file"], *span)


def score_movement(title, shots):
    outcomes, seconds, steps = [], 0.0, 0
    for movement, perhaps, samples in shots:
        began = time.process_time()
        totals = movement_seconds(samples)[1].sum(axis=0)
        seconds, steps = seconds + time.process_time() - began, steps + len(samples) - 1
        [byte] = label_bytes(np.pad(totals, (0, len(FRAMINGS)))[None])
        outcomes.append((movement, {movement, *perhaps}, set(names_in(byte, MOVEMENTS))))
    report(f"{title}, {1000 * seconds / steps:.2f} ms a sample", MOVEMENTS, outcomes)


def score_framing(data, split, model):
    def picture(row):
        path, at = data / row["file"], float(row["time"])
        if (info := probe(path)).kind == "still":
            return read_still(path)
        return next(frames(path, info, max(at - MARGIN, 0))).rgb(KeyframeSettings().size)

    rows, encoder = labelled("framing_labels.tsv", split), Encoder(resolve_model(model), 1)
    found = framings(encoder.pictures(map(picture, rows)), encoder)
    outcomes = [
        (row["framing"], {row["framing"]}, {FRAMINGS[own.argmax()] if own.any() else "unknown"})
        for row, own in zip(rows, found, strict=True)
    ]
    report(f"framing by {model}", (*FRAMINGS, "unknown"), outcomes)


def report(title, names, outcomes):
    """An outcome has the label, all that is allowed, and what was found."""
    right = sum(label in found and found <= allowed for label, allowed, found in outcomes)
    print(f"{title}: {right} of {len(outcomes)} right")
    for name in names:
        recalled = Counter(name in found for label, _, found in outcomes if label == name)
        precise = Counter(name in allowed for _, allowed, found in outcomes if name in found)
        print(
            f"  {name:9} found in {recalled[True]} of {recalled.total()}; "
            f"right in {precise[True]} of {precise.total()}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--generated", type=int, default=200, metavar="N")
    parser.add_argument("--model", action="append", help="for framing; may be repeated")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    score_movement("generated moves", generated_shots(args.data, args.split, args.generated))
    score_movement("real shots", real_shots(args.data, args.split))
    for model in args.model or [LibrarySettings().pictures.model]:
        score_framing(args.data, args.split, model)
