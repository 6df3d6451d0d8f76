"""Method: UQMSG's copy detector of TRECVID 2011, which hashes keyframes' LBP and HSV histograms."""

from typing import Any

import numpy as np
from pydantic import Field

from shotdex.copies.method import CopyRunSettings, query_files, query_groups
from shotdex.errors import UserError
from shotdex.methods.keyframes import describe, describe_keyframes_hsv, describe_keyframes_lbp
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.mfh.hashing import Hasher, Weights, most_bits, train_hasher
from shotdex.published.mfh.matching import Pair, best_candidate, nearest_codes, similarity
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

TASK = "copies"

_FEWEST_BITS = 16


class Parameters(CopyRunSettings):
    bits: int = Field(default=320, ge=_FEWEST_BITS, le=418)
    """The length of a code; at most the number of histogram bins."""
    neighbours: int = Field(default=5, ge=1)
    """How many nearest frames each training frame is linked to, in each feature."""
    alpha: float = Field(default=1.0, gt=0)
    """The weight of the hash functions' fit to the codes."""
    beta: float = Field(default=1.0, gt=0)
    """The ridge penalty on the hash functions."""
    gamma: float = Field(default=1.0, gt=0)
    """How closely each feature's codes must follow the shared ones."""
    frames: int = Field(default=4000, ge=1, le=10_000)
    """The most training keyframes to use. Time grows with its cube."""
    seed: int = Field(default=0, ge=0)
    max_gap: float = Field(default=30.0, ge=0)
    """Seconds between matched reference keyframes that part two candidates."""
    votes: int = Field(default=3, ge=1)
    """A candidate's confidence is the mean of this many of its best similarities."""


def plan(run: Run[Parameters]) -> Artifact:
    settings = run.parameters
    # Never a collection's precomputed features, which the queries would lack.
    matrices = {
        "lbp": describe_keyframes_lbp(decoded=run.decoded),
        "hsv": describe_keyframes_hsv(decoded=run.decoded),
    }
    learning = settings.model_dump(include={"bits", "frames", "seed", *Weights._fields})
    model = train_hash_functions(part=run.train, **matrices, **learning)
    described = {
        name: describe_queries_lbp_hsv(queries=group, keyframes=dict(run.decoded.settings))
        for name, group in query_groups(run.queries).items()
    }
    pairs = match_hash_codes(
        part=run.part, model=model, codes=encode_hash_codes(model=model, **matrices), **described
    )
    return decide_mfh_copies(pairs=pairs, max_gap=settings.max_gap, votes=settings.votes)


@step(".npz", name="hash_functions")
def train_hash_functions(
    job: Job,
    part: Input,
    lbp: Input,
    hsv: Input,
    bits: int,
    frames: int,
    seed: int,
    **weights: Any,
) -> dict[str, np.ndarray]:
    from shotdex.published.mfh.training import training_views

    items = Part(part)
    matrices = items.features(lbp), items.features(hsv)
    views, warnings = training_views(items, *matrices, frames, bits, seed)
    possible = most_bits(np.hstack(views))
    if possible < _FEWEST_BITS:
        raise UserError(f"the training pictures vary too little to learn {_FEWEST_BITS} bits from")
    if possible < bits:
        warnings.append(f"the training pictures vary enough for {possible} bits, not for {bits}")
    hasher = train_hasher(views, min(bits, possible), Weights(**weights))
    return hasher._asdict() | {"warnings": np.array(warnings, str)}


@step(".npy", scope="batch", name="hash_codes", axes=("keyframe", "byte"))
def encode_hash_codes(job: Job, model: Input, lbp: Input, hsv: Input) -> np.ndarray:
    return _hasher(model).encode(np.hstack([lbp.load(), hsv.load()]))


@step(".npz", name="query_histograms")
def describe_queries_lbp_hsv(
    job: Job, queries: Input, keyframes: dict[str, Any]
) -> dict[str, np.ndarray]:
    """For query n, `features<n>` has a row a keyframe, and `shots<n>` that keyframe's span."""
    from shotdex.features.hsv import HSV_BINS, hsv_feature
    from shotdex.features.lbp import LBP_BINS, lbp_feature
    from shotdex.shots.files import find_shots
    from shotdex.shots.tasks import KeyframeSettings

    arrays, warnings = {}, []
    for n, (query, path) in enumerate(query_files(queries).items()):
        [found] = find_shots([path], KeyframeSettings(**keyframes), job.threads)
        if found.problem:
            warnings.append(f"{query}: {found.problem}")
        jpegs, shots = [k.jpeg for k in found.keyframes], np.reshape(found.shots, (-1, 2))
        lbp = describe(jpegs, lbp_feature, LBP_BINS)
        arrays[f"features{n}"] = np.hstack([lbp, describe(jpegs, hsv_feature, HSV_BINS)])
        later = np.searchsorted(shots[1:, 0], [k.time for k in found.keyframes], "right")
        arrays[f"shots{n}"] = shots[later]
    return arrays | {"warnings": np.array(warnings, str)}


@step(".json", name="hash_matches")
def match_hash_codes(
    job: Job, part: Input, model: Input, codes: Input, **described: Input
) -> dict[str, Any]:
    """Each query keyframe's nearest reference keyframe, outside the query's own file."""
    items, hasher = Part(part), _hasher(model)
    references, videos = items.features(codes), np.array([k.video for k in items.keyframes], str)
    only_copy = _videos_by_only_path(job, set(videos.tolist()))
    pairs: dict[str, list[Pair]] = {}
    warnings = model.load()["warnings"].tolist()
    for group in described.values():
        arrays = group.load()
        warnings += arrays["warnings"].tolist()
        for n, (query, path) in enumerate(query_files(group.source("queries")).items()):
            own, shots = only_copy.get(str(path.resolve())), arrays[f"shots{n}"].tolist()
            rows = np.flatnonzero(videos != own) if own else np.arange(len(videos))
            pairs[query] = []
            if not (shots and len(rows)):
                continue
            asked = hasher.encode(arrays[f"features{n}"])
            nearest, distances = nearest_codes(asked, references[rows] if own else references)
            for shot, row, distance in zip(shots, rows[nearest], distances.tolist(), strict=True):
                item, time = items.items[items.item_of[row]], items.keyframes[row].time
                score = similarity(distance, hasher.bits)
                pairs[query].append(
                    Pair._make([*shot, item.file, item.start, item.end, time, score])
                )
    return {"pairs": pairs, "warnings": warnings}


@step(".json", name="mfh_copies")
def decide_mfh_copies(job: Job, pairs: Input, max_gap: float, votes: int) -> dict[str, Any]:
    found, matches = pairs.load(), {}
    for query, rows in found["pairs"].items():
        best = best_candidate(map(Pair._make, rows), max_gap, votes)
        matches[query] = [best] if best else []
    return {"matches": matches, "warnings": found["warnings"]}


def _hasher(model: Input) -> Hasher:
    arrays = model.load()
    return Hasher._make(arrays[name] for name in Hasher._fields)


def _videos_by_only_path(job: Job, videos: set[str]) -> dict[str, str]:
    paths = {video: job.library.catalogue.paths(video) for video in videos}
    return {str(found[0].resolve()): video for video, found in paths.items() if len(found) == 1}
