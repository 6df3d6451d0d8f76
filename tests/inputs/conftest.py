import pytest


@pytest.fixture
def saved(tmp_path):
    """Write a text file and return its path."""

    def save(text, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return save
