"""The tagger's arithmetic, on made-up vectors in which each concept is a direction."""

import cv2
import numpy as np
import pytest
from media_makers import photo
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score

from shotdex.indexes.arrays import unit
from shotdex.inputs.names import Name
from shotdex.tags import classifier
from shotdex.tags.footage import Footage
from shotdex.tags.fusion import Switches, Task
from shotdex.tags.labelling import NEGATIVE, POSITIVE, SKIPPED, UNSTATED
from shotdex.tags.learning import Examples, learn
from shotdex.tags.motion import speed
from shotdex.tags.relations import NO_RELATIONS
from shotdex.tags.zero_shot import Detectors

CAT, DOG, RUNNING = unit(np.random.default_rng(0).standard_normal((3, 96), np.float32))


def pictures(direction, count, seed=1, noise=0.1):
    return unit(direction + noise * np.random.default_rng(seed).standard_normal((count, 96), "f"))


def tag(vectors, asked, examples=None, item_of=None, motion=None, **switches):
    item_of = np.arange(len(vectors)) if item_of is None else np.array(item_of)
    footage = Footage(item_of.max() + 1, item_of, vectors, vectors[:, :0])
    names, count = [Name(str(number)) for number in range(len(asked))], len(asked)
    lively = np.array([direction is RUNNING for direction in asked], "f")
    lines = 16 * np.array(asked), np.full(count, -6, "f")
    detectors = Detectors(np.arange(count), *lines, lively, np.eye(count, dtype=bool))
    learnt = None
    if examples:
        seen, verdicts = examples[0], np.array(examples[1]).reshape(len(examples[0]), -1)
        examples = Examples(seen, seen[:, :0], verdicts, np.full(len(seen), -1))
        learnt = learn(examples, detectors, footage)
    task = Task(names, names, detectors, NO_RELATIONS, Switches(**switches), learnt, [])
    return task.scores(footage, motion)


def test_five_positives_teach_a_concept_whose_name_means_nothing():
    vectors, truth = np.vstack([pictures(CAT, 20), pictures(0, 180, 2)]), np.arange(200) < 20
    assert average_precision_score(truth, tag(vectors, [DOG])[:, 0]) < 0.5
    taught = tag(vectors, [DOG], (pictures(CAT, 5, 3), [POSITIVE] * 5))[:, 0]
    assert average_precision_score(truth, taught) > 0.9
    assert (taught[truth] > 0.5).mean() > 0.7
    assert (taught[~truth] > 0.5).mean() < 0.05


def test_unlabelled_counts_against_a_concept_less_than_negative_and_more_than_skipped():
    vectors, seen = np.vstack([pictures(CAT, 10), pictures(0, 90, 2)]), pictures(CAT, 10, 3)
    skipped, unstated, negative = (
        tag(vectors, [CAT], (seen, [POSITIVE] * 3 + [verdict] * 7))[:10].mean()
        for verdict in (SKIPPED, UNSTATED, NEGATIVE)
    )
    assert skipped > unstated > negative


def test_the_classifier_and_its_held_out_scores_match_scikit_learn():
    seen, unseen, positive = pictures(0, 30), pictures(0, 5, 2), np.arange(30)[:, None] < 10
    centres, verdicts = (
        (np.zeros(96, "f"), np.zeros(0, "f")),
        np.where(positive, POSITIVE, NEGATIVE),
    )
    ours = classifier.Classifier(seen, seen[:, :0], np.zeros((30, 1)), verdicts, centres)
    theirs = KernelRidge(alpha=classifier._RIDGE, kernel="rbf", gamma=classifier._SHARPNESS / 2)
    found = ours.scores(unseen, unseen[:, :0], np.zeros((5, 1)))
    assert found == pytest.approx(theirs.fit(seen, positive).predict(unseen), abs=2e-3)
    expected = theirs.fit(seen[1:], positive[1:]).predict(seen[:1])
    assert ours.held_out_scores[:1] == pytest.approx(expected, abs=2e-3)


def test_a_concept_in_one_keyframe_counts_unless_only_the_middle_is_used():
    vectors = np.vstack([pictures(CAT, 1, noise=0.02), pictures(DOG, 102)])
    item_of = [0] * 100 + [2] * 3
    pooled, middle = (tag(vectors, [CAT], item_of=item_of, all_keyframes=s) for s in (True, False))
    assert pooled[0] > 0.5 > middle[0]
    assert pooled[1] == 0  # it has no keyframe


def test_a_faint_sign_counts_if_it_lasts_and_not_in_one_keyframe_of_many():
    faint, other = 0.4 * CAT, 0 * CAT
    scores = tag(np.array([faint] * 9 + [other] * 7), [CAT], item_of=[0] * 8 + [1] * 8)
    assert scores[0] == pytest.approx(tag(faint[None], [CAT])[0])
    assert scores[0] > 0.5 > scores[1]


def test_motion_counts_only_for_actions_and_only_where_it_is_known():
    vectors = np.repeat(pictures((CAT + RUNNING) / 2, 1), 3, axis=0)
    scores = tag(vectors, [RUNNING, CAT], motion=lambda: np.array([0.3, np.nan, 0.0]))
    assert scores[0, 0] > scores[1, 0] > scores[2, 0]
    assert scores[1, 0] == tag(vectors, [RUNNING, CAT])[1, 0]
    assert len(set(scores[:, 1])) == 1


def test_a_moving_thing_has_a_speed_and_a_pan_has_none():
    scene, thing = photo("coffee", (260, 144)), photo("astronaut", (70, 90))

    def samples(pan, stride):
        for n in range(4):
            frame = scene[:, pan * n : pan * n + 192].copy()
            frame[30:120, 20 + stride * n : 90 + stride * n] = thing
            yield n / 3, cv2.imencode(".jpg", frame)[1].tobytes()

    assert speed(list(samples(0, 9))) == pytest.approx(9 * 3 / 192, rel=0.3)
    assert speed(list(samples(6, -6))) < 0.03
    assert np.isnan(speed(list(samples(0, 0))[:1]))
