"""The conda environment for `--sdm conda`, completed from the shotdex that runs the workflow."""

import sys
from importlib.metadata import distribution, version
from pathlib import Path

import yaml
from packaging.requirements import Requirement

import shotdex
from shotdex.storage import atomic, digest


def completed_environment(base: Path, folder: Path) -> Path:
    """Write `base` into `folder` with our dependencies, at the versions installed, and ourselves.

    No registry has shotdex, so the environment imports this very copy, through a folder that
    holds nothing else.
    """
    installed, package = distribution("shotdex"), Path(shotdex.__file__).resolve().parent
    environment = yaml.safe_load(base.read_text())
    python = f"python ={sys.version_info.major}.{sys.version_info.minor}"
    environment["dependencies"] += [python, {"pip": _pinned(installed.requires or [])}]

    home = folder.absolute() / digest(environment, str(package), installed.version)
    environment["variables"] = {"PYTHONPATH": str(home)}
    if not home.exists():
        with atomic(home) as scratch:
            (details := scratch / f"shotdex-{installed.version}.dist-info").mkdir(parents=True)
            (details / "METADATA").write_text(installed.read_text("METADATA") or "")
            (scratch / "shotdex").symlink_to(package)
            (scratch / base.name).write_text(yaml.safe_dump(environment))
    return home / base.name


def _pinned(requirements: list[str]) -> list[str]:
    """Without a build's label, such as +cpu, which registries do not know."""
    return [
        f"{needed.name}=={version(needed.name).partition('+')[0]}"
        for needed in map(Requirement, requirements)
        if not needed.marker or needed.marker.evaluate({"extra": ""})
    ]
