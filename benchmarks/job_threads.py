"""Run a command, and show how many threads each kind of its jobs kept busy, and their memory.

Threads that run or wait for a core are counted fifty times a second, so a busy machine does no
harm. With `--cores 1`, a library that takes every core it sees stands out. Linux only.
"""

import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil


def busy_threads(process):
    states = (path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/stat"))
    return sum(state.rpartition(") ")[2][0] == "R" for state in states)


def look(run, found):
    for job in run.children(recursive=True):
        with suppress(psutil.Error, OSError):
            words = job.cmdline()
            if len(words) > 3 and "/scripts/" in words[1] and words[3].isdecimal():
                tree = [job, *job.children(recursive=True)]
                sample = sum(map(busy_threads, tree)), sum(p.memory_info().rss for p in tree)
                found[Path(words[2]).parts[-3], int(words[3])].append(sample)


def main():
    found = defaultdict(list)
    with psutil.Popen(sys.argv[1:], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            look(run, found)
            time.sleep(0.02)
    print(f"{'stage':36}given  mean busy  time over  peak MB")
    for (stage, given), samples in sorted(found.items()):
        busy, memory = zip(*samples, strict=True)
        mean, over = sum(busy) / len(busy), sum(n > given for n in busy) / len(busy)
        print(f"{stage:36}{given:5}{mean:11.2f}{over:11.0%}{max(memory) / 1e6:9.0f}")


if __name__ == "__main__":
    main()
