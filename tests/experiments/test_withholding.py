"""No task shows a method the answers of the split that it ranks."""

import json

import pytest
from media_makers import write_shots

# It notes all that it is offered, and answers nothing.
SPY = """import json
from pathlib import Path
from shotdex.methods.steps import step

TASK = {task!r}

@step()
def look(job, split, **offered):
    seen = {{name: each.load() for name, each in offered.items()}}
    Path(__file__).with_name(f"{{TASK}} {{split}}.json").write_text(json.dumps(seen))
    return {{"matches": {{}}, "warnings": []}} if TASK == "copies" else {{}}

def plan(run):
    return look(split=run.part_name.split()[0], queries=run.queries, **run.supplied)
"""
SPLITS = {"train": "coffee", "validation": "chelsea", "test": "rocket"}


@pytest.fixture(scope="module")
def seen(tmp_path_factory, workflow):
    folder = tmp_path_factory.mktemp("withholding")
    for split, name in SPLITS.items():
        write_shots(folder / split / f"{name}.mp4", name, seconds=1)
    rows = [f"{split}/{name}.mp4" for split, name in SPLITS.items()]
    documents = [
        {"id": name, "title": name, "split": split, "labels": ["things"]}
        for split, name in SPLITS.items()
    ]
    write_shots(folder / "queries" / "q.mp4", "rocket", seconds=1)
    files = {
        "topics.txt": "1 something",
        "judgments.csv": "\n".join(["topic,file", *(f"1,{row}" for row in rows)]),
        "labels.csv": "\n".join(["file,concept", *(f"{row},thing" for row in rows)]),
        "subjects.txt": "things",
        "documents.jsonl": "\n".join(map(json.dumps, documents)),
        "truth.csv": "query,file,start,end\nq.mp4,test/rocket.mp4,0,1",
    }
    tasks = ("search", "tags", "subjects", "copies")
    for name, text in (files | {f"{t}_spy.py": SPY.format(task=t) for t in tasks}).items():
        (folder / name).write_text(text + "\n")
    collection = {"videos": "test", "train": "train", "validation": "validation"}
    collection |= {name.partition(".")[0]: name for name in files if name != "truth.csv"}
    collection["copies"] = {"queries": "queries", "truth": "truth.csv"}
    # A sweep is run on the validation split too.
    runs = {task: {"method": f"{task}_spy.py", "depth": [5, 6]} for task in tasks}
    workflow(folder, {"collections": {"c": collection}, "runs": runs}, "--until", "write_scores")
    return lambda task, split: json.loads((folder / f"{task} {split}.json").read_text())


@pytest.mark.parametrize(("task", "answers"), [("search", "judgments"), ("tags", "labels")])
def test_rankers_have_the_answers_of_earlier_splits_alone(seen, task, answers):
    def files(split):
        return {row["file"].partition("/")[0] for row in seen(task, split)[answers]}

    assert files("validation") == {"train"}
    assert files("test") == {"train", "validation"}


@pytest.mark.parametrize("split", ["validation", "test"])
def test_documents_to_label_come_without_their_labels(seen, split):
    offered = seen("subjects", split)
    [document], [example] = offered["documents"], offered["examples"]
    assert SPLITS[split] in document and ["things"] not in document
    assert "coffee" in example and ["things"] in example


@pytest.mark.parametrize("task", ["search", "tags", "copies"])
def test_nothing_else_that_is_offered_names_the_answer(seen, task):
    assert "rocket" not in json.dumps(seen(task, "test"))
