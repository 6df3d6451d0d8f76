import shutil
from types import SimpleNamespace

import pytest
from media_makers import write_shots
from shelves import Shelves

SPOKEN = {"coffee": "The espresso is poured at dawn.", "rocket": "Zanzibar calls the countdown."}


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, shotdex):
    """A library of three subtitled clips, in one batch. Tests use `copied`."""
    top = tmp_path_factory.mktemp("indexed")
    for first, second in (("coffee", "chelsea"), ("rocket", "astronaut"), ("china", "flower")):
        path = write_shots(top / "footage" / f"{first}.mp4", first, second, seconds=3, rate=10)
        if first in SPOKEN:
            cue = f"1\n00:00:01,000 --> 00:00:02,500\n{SPOKEN[first]}\n"
            path.with_suffix(".srt").write_text(cue)
    only = ("--only", "pictures,fingerprints,subtitles")
    shotdex("index", top / "footage", "--library", top / "library", *only)
    return SimpleNamespace(footage=top / "footage", library=top / "library", only=only)


@pytest.fixture
def copied(indexed, tmp_path, shotdex):
    """`indexed`, moved elsewhere. `run` gives a command, and `rows` a query, that library."""
    library = shutil.copytree(indexed.library, tmp_path / "library", copy_function=shutil.copy)

    def run(*words, **options):
        return shotdex(*words, "--library", library, **options)

    def rows(*words):
        return run(*words, "--format", "json").rows

    return SimpleNamespace(**vars(indexed) | {"library": library, "run": run, "rows": rows})


@pytest.fixture
def shelves(tmp_path):
    return Shelves(tmp_path)
