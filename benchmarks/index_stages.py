"""What each part of an index costs: index_stages.py FOLDER [--at-once]

Builds one library part by part, so each time includes starting the workflow. Run it once on a
small folder first, so that the models are downloaded and exported.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import busy_seconds

from shotdex.stages import PARTS
from shotdex.store.files import size_of


def main(folder, at_once):
    parts, total, size = PARTS, 0.0, 0
    with TemporaryDirectory() as library:
        for part in [",".join(parts)] if at_once else parts:
            command = ["index", folder, "--library", library, "--only", part, "--format", "json"]
            wall, cpu = time.perf_counter(), busy_seconds()
            [summary] = json.loads(
                subprocess.check_output([sys.executable, "-m", "shotdex", *command])
            )
            total += (wall := time.perf_counter() - wall)
            hours, before, size = summary["duration"] / 3600, size, size_of(Path(library))
            cpu = busy_seconds() - cpu
            hourly = f"{cpu / 60 / hours:5.1f} CPU min {(size - before) / 1e6 / hours:5.1f} MB"
            print(f"{part:14}{wall:7.1f} s {cpu:7.1f} CPU s; for an hour {hourly}", flush=True)
    print(
        f"{summary['duration']:.0f} s of footage, {summary['duration'] / total:.1f} times its speed"
    )


if __name__ == "__main__":
    main(sys.argv[1], "--at-once" in sys.argv)
