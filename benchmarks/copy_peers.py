"""Other copy detectors. Reads {"references": [...], "queries": [...]} and prints matches as JSON.

Run with the Python of an environment that holds vpdq, scenedetect-headless and numpy:

    python benchmarks/copy_peers.py vpdq|index < files.json

A match is [query, reference, start, end, score], with times in the reference.
"""

import json
import sys

import numpy as np
import vpdq

STEP = 0.25  # four times the default rate, which misses more
RADII = (31, 50, 70, 90)  # its authors suggest the first


def hashes(path):
    """Times, and bits as -1 and 1, of the frames whose quality its authors call enough."""
    frames = [f for f in vpdq.computeHash(path, seconds_per_hash=STEP) if f.quality >= 50]
    bits = np.unpackbits(np.frombuffer(bytes.fromhex("".join(f.hex for f in frames)), np.uint8))
    return np.array([f.timestamp for f in frames]), bits.reshape(-1, 256).astype(np.float32) * 2 - 1


def vote(query_times, times, distances, radius):
    """The offset with most matching query frames, in bins a second wide."""
    rows, columns = np.nonzero(distances <= radius)
    offsets = times[columns] - query_times[rows]
    best = None
    for offset in np.unique(np.round(2 * offsets)) / 2:
        near = abs(offsets - offset) <= 0.5
        closeness = np.zeros(len(query_times))
        np.maximum.at(closeness, rows[near], radius + 1 - distances[rows[near], columns[near]])
        if best is None or closeness.sum() > best[2]:
            found = times[columns[near]]
            best = (float(found.min()), float(found.max()) + STEP, float(closeness.sum()))
    return best


def with_offset_voting(references, queries):
    library = {path: hashes(path) for path in references}
    matches = {f"vPDQ, distance {radius}": [] for radius in RADII}
    for query in queries:
        query_times, query_bits = hashes(query)
        for path, (times, bits) in library.items():
            distances = (256 - query_bits @ bits.T) / 2
            for radius, found in zip(RADII, matches.values(), strict=True):
                if best := vote(query_times, times, distances, radius):
                    found.append([query, path, *best])
    return matches


def index(references, queries):
    """What `shotdex index --only shots,fingerprints` does, with each tool's defaults."""
    from scenedetect import AdaptiveDetector, detect

    return [(len(detect(p, AdaptiveDetector())), len(vpdq.computeHash(p))) for p in references]


if __name__ == "__main__":
    peer = {"vpdq": with_offset_voting, "index": index}[sys.argv[1]]
    print(json.dumps(peer(**json.load(sys.stdin))))
