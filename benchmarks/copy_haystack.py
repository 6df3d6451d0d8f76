"""Surround a real library with generated fingerprints that crowd the index as real ones would.

Descriptors are drawn from a mixture of Gaussians fitted to the real ones. Their times and places,
and the way that one region recurs from sample to sample, follow real videos. Landmarks are real
ones at other pitches and times. Every generated video shows the same reel of real samples, so a
proposal in it costs what a false one does, but cannot turn into a false alarm as a lookalike might.
"""

import itertools
import os
import shutil

import faiss
import numpy as np

from shotdex.copies.fingerprints import SCHEMA, read_fingerprints
from shotdex.copies.landmarks import STEP_BITS, STEP_MASK, STEPS_PER_SECOND
from shotdex.copies.stages import build_copy_index
from shotdex.library.library import Library
from shotdex.library.records import FileRecord, Piece
from shotdex.media.info import MediaInfo
from shotdex.shots.samples import PER_SECOND
from shotdex.store.checksums import seal
from shotdex.store.database import creating, reading

SECONDS, VIDEOS_A_BATCH, COMPONENTS = 240, 30, 256
# Real descriptors crowd more than Gaussians do, so each region's spread shrinks by a factor between
# these. They are set so that a view's neighbours are as near as among as many real regions.
SPREADS = 0.3, 0.9
# A region recurs if one this like it was seen within these seconds.
RECURRING, RECURRING_SECONDS = 0.75, 6.0
REEL = """
CREATE TABLE videos (video TEXT PRIMARY KEY);
CREATE TABLE reel (time REAL PRIMARY KEY, jpeg BLOB);
CREATE VIEW samples AS SELECT video, time, jpeg FROM videos, reel;
"""


def fingerprints_of(library):
    """Each live video's pieces."""
    stored = library.find(build_copy_index)[0].inputs["fingerprints"]
    return [
        piece
        for batch, videos in library.batches.items()
        for video in sorted(videos)
        for piece in read_fingerprints([library.path(stored, batch)], video)
    ]


class Imitator:
    def __init__(self, pieces):
        real = np.concatenate([piece.descriptors() for piece in pieces])
        clusters = faiss.Kmeans(real.shape[1], COMPONENTS, niter=10, min_points_per_centroid=1)
        clusters.train(real)
        self.labels = clusters.assign(real)[1]
        members = [real[self.labels == label] for label in range(COMPONENTS)]
        self.means = [rows.mean(axis=0) for rows in members]
        self.shapes = [
            np.linalg.cholesky(np.cov(rows.T) + 1e-6 * np.eye(64)).T.astype(np.float32)
            for rows in members
        ]
        self.templates = list(_templates(pieces))
        landmarks = np.concatenate([piece.landmarks for piece in pieces]).astype(np.int64)
        self.hashes = landmarks >> STEP_BITS
        steps = sum(int((piece.landmarks & STEP_MASK).max(initial=0)) for piece in pieces)
        self.landmarks_a_video = round(len(landmarks) / steps * STEPS_PER_SECOND * SECONDS)

    def batch(self, chance):
        """The places, codes and landmarks of each video."""
        chosen = chance.integers(len(self.templates), size=VIDEOS_A_BATCH)
        places, firsts, kept = zip(*(self.templates[n] for n in chosen), strict=True)
        edges = np.cumsum([0, *map(len, places)])
        firsts = np.concatenate([rows + edge for rows, edge in zip(firsts, edges, strict=False)])
        codes = self._codes(chance, firsts, np.concatenate(kept))
        for own, start, stop in zip(places, edges, edges[1:], strict=False):
            yield own, codes[start:stop], self._landmarks(chance)

    def _codes(self, chance, firsts, kept):
        labels = chance.choice(self.labels, len(firsts))[firsts]
        # Once the covariance has mixed 64 of them, uniform draws do as well as normal ones.
        noise = chance.bit_generator.random_raw((len(firsts), 8)).view(np.int8)
        spreads = chance.uniform(*SPREADS, len(firsts)).astype(np.float32)[firsts, None]
        codes, order = np.empty_like(noise), np.argsort(labels.astype(np.uint16), kind="stable")
        members = np.split(order, np.cumsum(np.bincount(labels, minlength=COMPONENTS)))
        for rows, mean, shape in zip(members, self.means, self.shapes, strict=False):
            share, spread = kept[rows, None], spreads[rows]
            mixed = noise[firsts[rows]] * (spread * share)
            mixed += noise[rows] * (spread * np.sqrt(1 - share**2))
            drawn = mixed @ (shape / np.float32(256 / 12**0.5)) + mean
            drawn *= 200 / np.sqrt(np.einsum("ij,ij->i", drawn, drawn))[:, None]
            codes[rows] = np.rint(drawn.clip(-127, 127, out=drawn), out=drawn)
        return codes

    def _landmarks(self, chance):
        count = self.landmarks_a_video
        first, second, apart = chance.integers(-3, 4, (3, count))
        hashes = abs(chance.choice(self.hashes, count) + (first << 14) + (second << 6) + apart)
        steps = chance.integers(SECONDS * STEPS_PER_SECOND, size=count)
        return (hashes << STEP_BITS | steps).astype("<u8")


def _templates(pieces):
    """Real pieces end to end, cut into videos: each region's place, first showing and likeness."""
    places, firsts, kept, seconds = [], [], [], 0.0
    for piece in (piece for piece in pieces if len(piece.places)):
        order = np.argsort(piece.places["time"], kind="stable")
        own, descriptors = piece.places[order], piece.descriptors()[order]
        first, similarity = np.arange(len(own)), np.ones(len(own), np.float32)
        for row, since in enumerate(np.searchsorted(own["time"], own["time"] - RECURRING_SECONDS)):
            alike = descriptors[since:row] @ descriptors[row]
            if alike.max(initial=0) > RECURRING:
                first[row], similarity[row] = first[since + alike.argmax()], min(alike.max(), 1)
        own["time"] += seconds - own["time"][0]
        seconds = own["time"][-1] + 1 / PER_SECOND
        firsts.append(first + sum(map(len, places)))
        places.append(own)
        kept.append(similarity)
    places, firsts, kept = map(np.concatenate, (places, firsts, kept))
    edges = np.searchsorted(places["time"], np.arange(0, seconds, SECONDS))
    for number, (start, stop) in enumerate(itertools.pairwise(edges)):
        own = places[start:stop].copy()
        own["time"] -= number * SECONDS
        yield own, np.maximum(firsts[start:stop] - start, 0), kept[start:stop]


def surround(real, folder, hours, filler):
    """Copy the library `real` without its index, and add `hours` that show the `filler` files."""
    shutil.copytree(real.folder, folder, ignore=shutil.ignore_patterns(build_copy_index.name))
    library, (index, _) = Library(folder), real.find(build_copy_index)
    library.declare(index)
    count = round(hours * 3600 / SECONDS)
    with creating(folder / "reel.sqlite", REEL) as reel:
        # With names to spare for later additions.
        reel.executemany("INSERT INTO videos VALUES (?)", zip(map(_name, range(count + 1000))))
        times = np.arange(SECONDS * PER_SECOND) / PER_SECOND
        samples = _samples(real, index.inputs["fingerprints"].inputs["decoded"], filler)
        reel.executemany("INSERT INTO reel VALUES (?, ?)", zip(times, samples, strict=False))
    add_videos(library, index, Imitator(fingerprints_of(real)), count)


def add_videos(library, index, imitator, count):
    """Catalogue generated videos, as if on an unplugged drive, and write their batches."""
    catalogue, stored = library.catalogue, index.inputs["fingerprints"]
    known = len(catalogue.infos())
    names, chance = [_name(known + n) for n in range(count)], np.random.default_rng(known)
    with catalogue.transaction():
        for first in range(0, count, VIDEOS_A_BATCH):
            videos = names[first : first + VIDEOS_A_BATCH]
            for video in videos:
                path = library.folder / "unplugged" / f"{video}.mp4"
                catalogue.put_files([FileRecord(path, "missing", content=video, video=video)])
                catalogue.put_video(video, MediaInfo("video", SECONDS, 320, 240, 25.0), None)
            batch = catalogue.next_batch_id(pieces := [Piece(v, seconds=SECONDS) for v in videos])
            catalogue.add_batch(pieces)
            os.link(library.folder / "reel.sqlite", library.path(stored.inputs["decoded"], batch))
            with creating(library.path(stored, batch), SCHEMA) as database:
                for video, arrays in zip(videos, imitator.batch(chance), strict=False):
                    row = video, *(array.tobytes() for array in arrays)
                    database.execute("INSERT INTO fingerprints VALUES (?, 0, ?, ?, ?)", row)
            for artifact in (stored, stored.inputs["decoded"]):
                seal(library.path(artifact, batch))


def _name(number):
    return f"{number:020x}"


def _samples(library, decoded, paths):
    videos = {record.video for record in library.catalogue.files() if record.path in paths}
    for batch in library.batches:
        with reading(library.path(decoded, batch)) as database:
            rows = database.execute("SELECT video, jpeg FROM samples")
            yield from (jpeg for video, jpeg in rows if video in videos)
