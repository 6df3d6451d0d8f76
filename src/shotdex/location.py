"""Where the Snakefile, its rules and its ready configurations are."""

from pathlib import Path


def workflow_folder() -> Path:
    """Inside the package when installed from a wheel, else at the top of the checkout."""
    packaged = Path(__file__).parent / "workflow" / "files"
    return packaged if packaged.is_dir() else Path(__file__).resolve().parents[2]


def ready_configuration(name: str) -> Path:
    """The file of that path, or else the ready experiment of that name if there is one."""
    ready = workflow_folder() / "config" / f"{Path(name).stem}.yaml"
    return ready if ready.is_file() and not Path(name).is_file() else Path(name)
