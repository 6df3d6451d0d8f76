import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which may not be redistributed with the project."""
    folder = Path(os.environ.get("SHOTDEX_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("public test data not found; set SHOTDEX_TEST_DATA to its folder")
    return folder
