"""What this machine has."""

import os
import threading
from pathlib import Path


def usable_cores() -> int:
    """Within a job, the threads that it was given."""
    if given := os.environ.get("SHOTDEX_THREADS"):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# Where pools of threads nest, each holds one of these while it computes.
A_CORE = threading.Semaphore(usable_cores())


def cache_folder() -> Path:
    """Holds what libraries share and can be made again, such as exported models."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SHOTDEX_CACHE") or user_cache_path("shotdex")).absolute()
