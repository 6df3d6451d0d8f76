"""What each part of an index costs: index_stages.py FOLDER [--at-once]

Builds one library part by part, so each time includes starting the workflow. Run it once on a
small folder first, so that the models are downloaded and exported.
"""

import json
import resource
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from shotdex.library.recipes import PARTS, TEXT_PARTS


def main(folder, at_once):
    parts, total = [*PARTS, *TEXT_PARTS], 0.0
    with TemporaryDirectory() as library:
        for part in [",".join(parts)] if at_once else parts:
            command = ["index", folder, "--library", library, "--only", part, "--format", "json"]
            wall, cpu = time.perf_counter(), children_cpu()
            [summary] = json.loads(
                subprocess.check_output([sys.executable, "-m", "shotdex", *command])
            )
            total += (wall := time.perf_counter() - wall)
            print(f"{part:14}{wall:7.1f} s {children_cpu() - cpu:7.1f} CPU s", flush=True)
    print(
        f"{summary['duration']:.0f} s of footage, {summary['duration'] / total:.1f} times its speed"
    )


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main(sys.argv[1], "--at-once" in sys.argv)
