"""Fit a running Snakemake to where its jobs run, and see that they do not outlive it."""

import os
import shlex
import shutil
import signal
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

from shotdex import lifeline
from shotdex.machine import usable_cores

_RUN_VARIABLE = "SHOTDEX_RUN"
_NEWEST_RUN = "logs/newest-run"
_SECONDS_TO_CANCEL = 3
_SECONDS_BETWEEN_LOOKS = 2


class Control:
    """`workflow` is the Snakefile's. Its executor is known only once the DAG is being built."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._stores: set[str] = set()
        self._pipe = workflow.snakemake_tmp_dir / "lifeline"
        self._held = lifeline.hold(self._pipe)
        self.on_node = not workflow.is_main_process
        if not self.on_node:
            os.environ[_RUN_VARIABLE] = str(time.time_ns())
            signal.signal(signal.SIGINT, self._interrupt)

    @property
    def on_cluster(self) -> bool:
        """True on the submitting host as well as on a node."""
        return self.on_node or not self._workflow.local_exec

    @property
    def local_cores(self) -> int:
        return min(self._workflow.resource_settings.cores or 1, usable_cores())

    @property
    def shell_prefix(self) -> str:
        """Jobs leave Ctrl-C to us. Snakemake itself tells OpenMP and BLAS their threads."""
        return (
            "set -euo pipefail; trap '' INT; "
            f"export {lifeline.VARIABLE}={shlex.quote(str(self._pipe))} "
            "SHOTDEX_THREADS=$OMP_NUM_THREADS RAYON_NUM_THREADS=$OMP_NUM_THREADS;"
        )

    def enter(self, store: str) -> None:
        """Called for each job as it joins the DAG, which is before any is scheduled."""
        if store in self._stores:
            return
        if not self._stores:
            self._fit_scheduler()
        self._stores.add(store)
        # A cluster's jobs survive `kill -9` of the run, so they give way to a newer one.
        newest = Path(store, _NEWEST_RUN)
        if self.on_node:
            _give_way(newest)
            threading.Thread(target=_keep_giving_way, args=[newest], daemon=True).start()
        elif self.on_cluster or newest.exists():
            newest.parent.mkdir(exist_ok=True)
            newest.write_text(os.environ[_RUN_VARIABLE])

    def _fit_scheduler(self) -> None:
        workflow = self._workflow
        if workflow.scheduling_settings:
            # The limit's timers add a second to every run, and multiply as jobs finish.
            workflow.scheduling_settings.max_jobs_per_timespan = None
        if not self.on_cluster and "mem_mb" not in workflow.resource_settings.resources:
            workflow.register_resource("mem_mb", _local_memory_mb())

    def _interrupt(self, *_: object) -> None:
        """Outputs appear whole or not at all, so only a cluster's jobs need tidying away."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.write(2, b"\nInterrupted. The same command carries on from here.\n")
        if not (self.on_cluster and self._workflow.scheduler):
            self._leave()
        os.close(self._held)
        for store in self._stores:  # for jobs that are submitted or looked at just now
            Path(store, _NEWEST_RUN).write_text(str(time.time_ns()))
        # Snakemake cancels its jobs at once, then waits up to minutes for its next look at them.
        deadline = threading.Timer(_SECONDS_TO_CANCEL, self._leave)
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    def _leave(self) -> NoReturn:
        shutil.rmtree(self._pipe.parent, ignore_errors=True)
        os._exit(130)


def _local_memory_mb() -> int:
    """What jobs may take together, so that asking for many cores is safe on a laptop."""
    import psutil

    return max(int(psutil.virtual_memory().total * 0.7 / 2**20), 4000)


def _give_way(newest: Path) -> None:
    """Without Snakemake's tidying up, which would remove the newer run's output."""
    ours = os.environ.get(_RUN_VARIABLE)
    if ours and newest.exists() and int(newest.read_text() or 0) > int(ours):
        os.write(2, b"A newer run has taken over this library.\n")
        os._exit(1)


def _keep_giving_way(newest: Path) -> None:
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        _give_way(newest)
