"""Start Snakemake on our workflow. This is the only module that knows how."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library.artifacts import Artifact
from shotdex.library.job import PROGRESS_PREFIX
from shotdex.library.library import Library
from shotdex.location import workflow_folder
from shotdex.storage import write_json
from shotdex.workflow.targets import files_of

_POLL_SECONDS = 0.25


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    snakefile = workflow_folder() / "Snakefile"
    return [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile), *arguments]


def job_log(library: Library, artifact: Artifact, batch: str = "") -> Path:
    key = library.path(artifact, batch).name.removesuffix(artifact.stage.suffix)
    return library.store / "logs" / artifact.folder / f"{key}.log"


def build(
    library: Library,
    artifacts: Sequence[Artifact],
    config: dict[str, object],
    cores: int,
    while_waiting: Callable[[], None],
) -> None:
    """Build artifacts of a library that the caller has locked and scanned."""
    logs = library.store / "logs"
    write_json(logs / "config.json", config)
    for artifact in artifacts:
        artifact.declare(library.store)
    targets = [file for artifact in artifacts for file in files_of(library, artifact)]
    config_file = str((logs / "config.json").relative_to(library.folder))
    command = snakemake_command([*targets, "--cores", str(cores), "--configfile", config_file])
    with (
        (logs / "snakemake.log").open("w") as log,
        subprocess.Popen(
            command, cwd=library.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process,
    ):
        while not _has_ended(process):
            while_waiting()
    if process.returncode:
        cause = _cause(library, artifacts)
        raise UserError(f"indexing stopped{cause and ': '}{cause} (see {logs / 'snakemake.log'})")


def _has_ended(process: subprocess.Popen) -> bool:
    try:
        process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _cause(library: Library, artifacts: Sequence[Artifact]) -> str:
    """The last words of a job that left a log and no output."""
    for artifact in artifacts:
        for source in artifact.upstream().values():
            for batch in library.batches if source.stage.scope == "batch" else [""]:
                log = job_log(library, source, batch)
                if log.exists() and not library.path(source, batch).exists():
                    last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
                    if last_line and not last_line.startswith(PROGRESS_PREFIX):
                        return last_line
    return ""
