"""Time planning a sweep of 200 runs beside a run that has nothing to do, on the sample."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import yaml

COLLECTION = {
    "sample": True,
    "videos": "test",
    "train": "train",
    "topics": "topics.xml",
    "judgments": "judgments.tsv",
}
GRID = {"appeal_weight": [n / 20 for n in range(20)], "context_seconds": list(range(10))}


def timed(folder, parameters, *flags):
    runs = {"sweep": {"method": "search.pictures", **parameters}}
    Path(folder, "c.yaml").write_text(
        yaml.safe_dump({"collections": {"c": COLLECTION}, "runs": runs})
    )
    command = [sys.executable, "-m", "shotdex", "run", "--configfile", "c.yaml", *flags]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        timed(folder, {})
        idle = median(timed(folder, {}) for _ in range(3))
        planning = timed(folder, GRID, "--dry-run")
    print(
        f"nothing to do: {idle:.2f} s; 200 runs planned: {planning:.2f} s ({planning / idle:.1f}x)"
    )


if __name__ == "__main__":
    main()
