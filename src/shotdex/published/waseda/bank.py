"""The bank of concepts: a CNN's classes and the tag list, scored for every item of a part."""

import json
from pathlib import Path
from typing import Literal

import numpy as np

from shotdex.inputs.names import read_names
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.models.source import ModelSource
from shotdex.models.stages import pinned
from shotdex.search.scoring import min_max
from shotdex.shots.stored import keyframe_jpegs
from shotdex.storage import write_json
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

Bank = Literal["both", "cnn", "tags"]

MOST_FRAMES = 10
# The bank has a list and prompts of its own, so that it stays as it is when the tagger changes.
_PROMPTS = (
    "a picture showing {} and other things",
    "a stock photo of {}, outdoors",
    "{} stock photo",
)


def plan_bank(run: Run, bank: Bank, cnn: str) -> Artifact:
    sources: dict[str, Artifact] = {}
    if bank != "tags":
        model = pinned(cnn)
        sources |= {"cnn": model, "outputs": classify_keyframes(decoded=run.decoded, cnn=model)}
    if bank != "cnn":
        sources |= {"model": run.model, "pictures": run.pictures}
    return score_concept_bank(part=run.part, **sources)


def concept_names(bank: Input) -> list[str]:
    """For each concept, its names separated by commas."""
    return json.loads((bank.path / "names.json").read_text())


def concept_scores(bank: Input) -> np.ndarray:
    """(concepts, items), mapped from disk; zero for an item without keyframes."""
    return np.load(bank.path / "scores.npy", mmap_mode="r")


@step(".npy", scope="batch", name="cnn_outputs", axes=("keyframe", "class"))
def classify_keyframes(job: Job, decoded: Input, cnn: Input) -> np.ndarray:
    from shotdex.media.jpeg import from_jpeg
    from shotdex.models.classifier import Classifier

    classifier = Classifier(ModelSource.read(cnn.path), job.threads)
    return classifier.pictures(map(from_jpeg, keyframe_jpegs(decoded.path))).astype(np.float16)


@step("", name="concept_bank", axes=("concept", "item"))
def score_concept_bank(job: Job, part: Input, **sources: Input) -> None:
    items, names, blocks = Part(part), [], []
    if "cnn" in sources:
        from shotdex.models.classifier import Classifier

        classes = Classifier(ModelSource.read(sources["cnn"].path), job.threads).classes
        outputs = items.features(sources["outputs"]).reshape(len(items.keyframes), len(classes))
        names += classes
        blocks.append(normalised(outputs, items.item_of, len(items.items)))
    if "model" in sources:
        listed, tags = _tag_list(ModelSource.read(sources["model"].path), job.threads)
        vectors = items.features(sources["pictures"]).reshape(len(items.keyframes), tags.shape[1])
        names += listed
        blocks.append(normalised(vectors @ tags.T, items.item_of, len(items.items)))
    write_json(job.output / "names.json", names, compact=True)
    np.save(job.output / "scores.npy", np.concatenate(blocks))


def _tag_list(model: ModelSource, threads: int) -> tuple[list[str], np.ndarray]:
    """Names, and their vectors less the mean of all."""
    from shotdex.models.image_text import Encoder

    names = [tag.name for tag in read_names(Path(__file__).with_name("tag_list.txt"))]
    texts = [prompt.format(name) for name in names for prompt in _PROMPTS]
    vectors = Encoder(model, threads).fixed_texts(texts).reshape(len(names), len(_PROMPTS), -1)
    return names, vectors.mean(axis=1) - vectors.mean(axis=1).mean(axis=0)


def normalised(outputs: np.ndarray, item_of: np.ndarray, items: int) -> np.ndarray:
    """(concepts, items) from (keyframes, concepts), with each concept's range made 0 to 1.

    An item takes the highest of at most `MOST_FRAMES` keyframes, evenly spaced.
    """
    pooled = np.full((outputs.shape[1], items), -np.inf, np.float32)
    order = np.argsort(item_of, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(item_of[order])) + 1) if len(order) else ():
        spaced = np.linspace(0, len(rows) - 1, min(len(rows), MOST_FRAMES)).round().astype(int)
        pooled[:, item_of[rows[0]]] = outputs[rows[spaced]].max(axis=0)
    for scores in pooled:
        scores[:] = np.where(np.isfinite(scores), min_max(scores), 0)
    return pooled
