"""The default runs score exactly what the command line gives its users."""

import pytest
from conftest import NO_REPORT
from media_makers import write_shots

from shotdex.notebook import load_artifact

ANSWERS = {"default-search": "search_rankings", "default-tags": "tag_rankings"}
TOPICS = ("a cat", "harbour bridge repairs")
CONCEPTS = ("cat", "rocket")


@pytest.fixture(scope="module")
def results(tmp_path_factory, workflow):
    folder = tmp_path_factory.mktemp("agreement")
    write_shots(folder / "videos" / "a.mp4", "coffee", "rocket", "chelsea")
    write_shots(folder / "videos" / "b.mp4", "brick", "china")
    files = {
        "videos/b.srt": "1\n00:00:02,200 --> 00:00:03,800\nThe bridge is closed for repairs.",
        "topics.txt": "\n".join(f"{n} {text}" for n, text in enumerate(TOPICS, 1)),
        "concepts.txt": "\n".join(CONCEPTS),
    }
    for name, text in files.items():
        (folder / name).write_text(text + "\n")
    collection = {"videos": "videos", "topics": "topics.txt", "concepts": "concepts.txt"}
    config = {"collections": {"c": collection}, "runs": ["default-search", "default-tags"]}
    workflow(folder, config, *NO_REPORT)
    return folder / "results"


@pytest.fixture(scope="module")
def ask(results, shotdex):
    options = ["--library", results.parent / "library", "--format", "json"]
    shotdex("index", results.parent / "videos", *options)
    return lambda *words: {row["shot"]: row["score"] for row in shotdex(*words, *options).rows}


def scored(results, run, topic):
    return dict(load_artifact(results, "c", run, ANSWERS[run]).values[str(topic)])


@pytest.mark.parametrize("topic", [1, 2])
def test_search(results, ask, topic):
    found = ask("search", TOPICS[topic - 1], "--keep-repeats")
    assert len(found) == 5
    assert found == pytest.approx(scored(results, "default-search", topic), abs=1e-3)


@pytest.mark.parametrize("topic", [1, 2])
def test_tags(results, ask, topic):
    found = ask("tags", "--concept", CONCEPTS[topic - 1], "--top", 5)
    assert len(found) == 5
    assert found == pytest.approx(scored(results, "default-tags", topic), abs=1e-3)
