import numpy as np
import pytest
from copy_footage import FPS, branded, film, photo, tune
from PIL import Image

from shotdex.cli.main import main
from shotdex.copies.detector import CopyDetector
from shotdex.library.library import Library
from shotdex.media.encode import write_video


@pytest.fixture(scope="session")
def films():
    black = np.zeros_like(film("moon", 4))
    return {
        "long": np.concatenate(
            [film(name, 15, seed) for seed, name in enumerate(("astronaut", "china", "coins"))]
        ),
        "cat": np.concatenate([black, film("chelsea", 8, 3)]),
        "fixed": film("motorcycle_left", 30, 4, pan=False),
        "news": branded(np.concatenate([film("rocket", 5, 5), black])),
        "dark": film("coffee", 6, 6) // 12,
        "slide": film("camera", 1, 7)[[0] * 20 * FPS],
    }


@pytest.fixture(scope="session")
def library(films, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    (videos := folder / "videos").mkdir()
    sounds = {"long": tune(45, 0), "slide": tune(20, 1)}
    for name, frames in films.items():
        write_video(videos / f"{name}.mp4", frames, FPS, sounds.get(name))
    Image.fromarray(photo("flower")).save(videos / "flower.png")
    options = ["--only", "fingerprints", "--cores", "1", "--library", str(folder / "library")]
    assert main(["index", str(videos), *options]) == 0
    return Library(folder / "library")


@pytest.fixture(scope="session")
def detector(library):
    return CopyDetector(library)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOTDEX_CACHE", str(tmp_path / "cache"))
