"""Stopwatches for whole processes and for calls."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

HERE = Path(__file__).parent


def busy_seconds():
    """CPU time of the whole machine, which must be otherwise idle."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def process_seconds(*words, python=sys.executable, **options):
    start = time.perf_counter()
    done = subprocess.run([python, *map(str, words)], capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


def shotdex_seconds(*words, **options):
    return process_seconds("-m", "shotdex", *words, **options)


def workflow_seconds(folder, videos, *rules):
    """Plain Snakemake, building `folder/results/library` up to `rules`."""
    folder.mkdir(parents=True, exist_ok=True)
    words = ["-m", "snakemake", "-s", HERE.parent / "Snakefile", "--cores", 32, "all"]
    return process_seconds(*words, "--until", *rules, "--config", f"videos={videos}", cwd=folder)


def median_seconds(call, arguments):
    """Of `call` on each argument."""
    seconds = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)
