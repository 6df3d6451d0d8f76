"""Where the Snakefile, its rules and its ready configurations are."""

from pathlib import Path


def workflow_folder() -> Path:
    """Inside the package when installed from a wheel, else at the top of the checkout."""
    packaged = Path(__file__).parent / "workflow" / "files"
    return packaged if packaged.is_dir() else Path(__file__).parents[2]
