"""A costly stage's output may change only together with its version, or with a declared fix.

stage_outputs.json sums up what each version gives for the same lossless footage. Numbers have a
tolerance, as processors round differently. After raising a version, run with SHOTDEX_RECORD=1 to
add its entry; an entry that is there is never rewritten.
"""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from media_makers import pan

from shotdex.fixes.applying import all_fixes
from shotdex.library.library import Library
from shotdex.media.audio import sound_frame
from shotdex.media.jpeg import from_jpeg
from shotdex.models.stages import prepare_picture_model
from shotdex.stages import INDEXES
from shotdex.store.artifacts import STAGES

RECORDED = Path(__file__).with_name("stage_outputs.json")
VERSIONED = sorted(name for name, stage in STAGES.items() if stage.version and not stage.pins_model)
# These hold ids that depend on a file's path or container, and not on what it shows.
IDS = {"video", "id", "unit", "key", "batch"}


def write_lossless(path):
    pictures = [picture for name in ("coffee", "chelsea", "brick") for picture in pan(name, 40)]
    for picture in pictures[80:]:
        picture[80:140] = 255
        cv2.putText(picture, "OPEN DAY", (50, 125), 0, 1.3, (0, 0, 0), 3)
    time = np.arange(6 * 16_000) / 16_000
    pitch = 300 * 2 ** (np.random.default_rng(0).integers(0, 24, 36)[(time * 6).astype(int)] / 12)
    with av.open(path, "w") as container:
        video = container.add_stream("ffv1", 20, width=320, height=240, pix_fmt="bgr0")
        sound = container.add_stream("flac", 16_000, layout="mono")
        for picture in pictures:
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        tune = sound_frame(0.3 * np.sin(2 * np.pi * pitch * time), 16_000)
        container.mux([*video.encode(), *sound.encode(tune), *sound.encode()])


@pytest.fixture(scope="module")
def library(tmp_path_factory, shotdex):
    folder = tmp_path_factory.mktemp("versions")
    write_lossless(folder / "a.mkv")
    (folder / "a.srt").write_text("1\n00:00:02,500 --> 00:00:03,500\n<i>A quiet</i> harbour.\n")
    (folder / "settings.yaml").write_text("text: {speech: always}")
    shotdex("index", "a.mkv", "--library=library", "--configfile=settings.yaml", cwd=folder)
    return Library(folder / "library")


def summary(value):
    if isinstance(value, Path):
        return _of_file(value)
    if isinstance(value, bytes) and value.startswith(b"\xff\xd8"):
        picture = from_jpeg(value)
        return [*picture.shape, *(float(part.mean() / 255) for part in np.array_split(picture, 3))]
    if isinstance(value, bytes):
        return [float(np.log1p(len(value))), sum(value) / 255 / max(len(value), 1)]
    if isinstance(value, np.ndarray):
        shown = value.ravel()[:48].tolist() if value.dtype.kind == "f" else []
        return [str(value.dtype), [float(np.log1p(size)) for size in value.shape], shown]
    return value


def _of_file(path):
    if path.is_dir():
        files = sorted(path.rglob("[!.]*.*"), key=lambda file: file.name)
        return {file.name: summary(file) for file in files}
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return {name: _of_table(database, name) for (name,) in tables.fetchall()}
    if path.suffix == ".npz":
        return {name: summary(array) for name, array in np.load(path).items()}
    return summary(np.load(path)) if path.suffix == ".npy" else None


def _of_table(database, name):
    rows = database.execute(f"SELECT * FROM {name}")
    columns = [column[0] for column in rows.description]
    kept = [[summary(v) for c, v in zip(columns, row, strict=True) if c not in IDS] for row in rows]
    return [
        columns,
        *sorted(kept, key=lambda row: [str(v) for v in row if not isinstance(v, list)]),
    ]


def is_alike(found, recorded):
    if isinstance(found, dict) and isinstance(recorded, dict):
        return found.keys() == recorded.keys() and all(
            is_alike(found[k], recorded[k]) for k in found
        )
    if isinstance(found, list) and isinstance(recorded, list):
        return len(found) == len(recorded) and all(map(is_alike, found, recorded))
    return found == (pytest.approx(recorded, abs=0.02) if isinstance(found, float) else recorded)


def check(key, found):
    recorded = json.loads(RECORDED.read_text())
    if os.environ.get("SHOTDEX_RECORD") and key not in recorded:
        recorded[key] = json.loads(json.dumps(found), parse_float=lambda n: round(float(n), 3))
        lines = (f"{json.dumps(name)}: {json.dumps(recorded[name])}" for name in sorted(recorded))
        RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert key in recorded, "a new version: record it with SHOTDEX_RECORD=1"
    assert is_alike(found, recorded[key]), f"the output has changed, so raise the version: {found}"


def artifacts(library, name):
    made = {f: a for index in INDEXES for f, a in library.find(index)[0].upstream().items()}
    return [artifact for artifact in made.values() if artifact.stage.name == name]


def version_of(library, name):
    """With what else may change its output: a fix of it or of its inputs, and the picture model."""
    sources = [source for a in artifacts(library, name) for source in a.upstream().values()]
    revisions = [fix.revision for fix in all_fixes() if any(s.is_of(fix.stage) for s in sources)]
    models = {source.settings["name"] for source in sources if source.is_of(prepare_picture_model)}
    return " ".join([name, f"{STAGES[name].version}.{max(revisions, default=0)}", *models])


def outputs(library, name):
    [batch] = library.batches
    return [library.path(artifact, batch) for artifact in artifacts(library, name)]


@pytest.mark.parametrize("name", VERSIONED)
def test_a_stage_gives_what_its_version_gave(library, name):
    found = sorted((summary(path) for path in outputs(library, name)), key=lambda s: len(str(s)))
    assert found
    check(version_of(library, name), found)


def test_speech_is_heard_as_its_version_heard_it(library, data, shotdex, tmp_path):
    shotdex("index", data / "speech" / "LJ001-0002.flac", "--only=speech", "--library", tmp_path)
    [shard] = tmp_path.glob("artifacts/speech/*/output.sqlite")
    [_, (source, track, start, end, text)] = summary(shard)["passages"]
    # The words are the public recording's, so only their number is kept here.
    heard = [source, track, round(start), round(end), len(text.split())]
    check(f"{version_of(library, 'speech')}, of a voice", heard)


def test_a_change_is_noticed(library):
    [path] = outputs(library, "pictures")
    assert not is_alike(summary(np.load(path)[::-1]), summary(path))
    [decoded] = map(summary, outputs(library, "decoded"))
    moved = json.loads(json.dumps(decoded))
    moved["boundaries"][-1][0] += 1 / 20
    assert is_alike(decoded, decoded) and not is_alike(moved, decoded)
