"""Time regions beside scikit-image, and the LJGL solver beside group-lasso libraries.

In CPU seconds on one thread: set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from skimage import graph, segmentation

from shotdex.features.histogram import fit
from shotdex.features.lbp import lbp_feature
from shotdex.features.normalised_cuts import SUPERPIXELS, region_histograms, region_map
from shotdex.media.still import read_still
from shotdex.published.ljgl.group_lasso import group_penalties, objective, region_laplacian, solve

REGIONS, NEIGHBOURS, TRAINING_FRAMES = 8, 50, 300


def scikit_image_regions(rgb):
    pieces = segmentation.slic(rgb, SUPERPIXELS, start_label=1)
    return graph.cut_normalized(pieces, graph.rag_mean_color(rgb, pieces, mode="similarity"), rng=0)


def milliseconds(function, cases):
    function(*cases[0])
    start = time.process_time()
    for case in cases:
        function(*case)
    return 1000 * (time.process_time() - start) / len(cases)


def time_regions(pictures):
    cases = [(fit(rgb),) for rgb in pictures]
    ours, theirs = milliseconds(region_map, cases), milliseconds(scikit_image_regions, cases)
    print(f"regions: shotdex {ours:.1f} ms, scikit-image {theirs:.1f} ms, {theirs / ours:.1f}x")


def problems(pictures, count):
    """Each of the first `count` pictures, with the dictionary of its nearest among the rest."""
    frames = np.array([lbp_feature(rgb) for rgb in pictures])
    regions = np.array([region_histograms(p, region_map(p), REGIONS) for p in pictures], float)
    for n in range(count):
        atoms = regions[count:][np.argsort(-frames[count:] @ frames[n])[:NEIGHBOURS]]
        yield atoms, regions[n], group_penalties(atoms, regions[n], 0.1)


def time_solvers(cases, peer_python, peers):
    plain = [(*case, np.zeros((REGIONS, REGIONS))) for case in cases]
    linked = [(*case, 0.1 * region_laplacian(case[1])) for case in cases]
    ours = milliseconds(solve, plain * 5)
    print(f"solve: shotdex {ours:.1f} ms; with gamma 0.1, {milliseconds(solve, linked):.1f} ms")
    with tempfile.TemporaryDirectory() as folder:
        arrays = dict(zip(("atoms", "targets", "penalties"), zip(*cases, strict=True), strict=True))
        goals = [objective(*case, solve(*case)) for case in plain]
        np.savez(saved := Path(folder, "problems.npz"), goals=goals, **arrays)
        for peer in peers if peer_python else ():
            command = [peer_python, Path(__file__).with_name("tags_solver_peers.py"), peer, saved]
            printed = subprocess.check_output(command).splitlines()[-1]
            seconds, reached = np.array(json.loads(printed)).mean(axis=0)
            times = f"{1000 * seconds:.1f} ms, {1000 * seconds / ours:.1f}x"
            print(f"solve: {peer} {times}; reached our objective on {reached:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--peer-python", help="a Python with the peers")
    parser.add_argument("--peers", nargs="*", default=["adelie"], help="also: celer skglm")
    parser.add_argument("--cases", type=int, default=10)
    args = parser.parse_args()

    cv2.setNumThreads(0)
    photos = sorted((args.data / "coco" / "img").iterdir())[: args.cases]
    time_regions(map(read_still, photos))
    photos = sorted((args.data / "corel5k" / "img").iterdir())[: args.cases + TRAINING_FRAMES]
    cases = list(problems(list(map(read_still, photos)), args.cases))
    time_solvers(cases, args.peer_python, args.peers)


if __name__ == "__main__":
    main()
