"""Peak memory of each job of `shotdex index`, and the cores it keeps busy, as one video grows.

The video is a minute of one tiny picture, twice a second, and of tones, looped by copying packets.
So that ten hours take minutes, it gets a keyframe every two minutes; nobody speaks in it.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil
from made_footage import repeat
from timing import busy_seconds

from shotdex.machine import usable_cores
from shotdex.media.encode import SOUND_RATE, write_video
from shotdex.media.packaged import packaged_photos
from shotdex.media.still import read_still

SETTINGS = "keyframes: {min_gap: 120, max_gap: 120}\n"


def write_minute(path):
    photo = cv2.resize(read_still(packaged_photos()[0]), (128, 72), interpolation=cv2.INTER_AREA)
    pitches = np.random.default_rng(0).uniform(0.1, 0.5, 60).repeat(SOUND_RATE)
    write_video(path, [photo] * 120, 2, 0.2 * np.sin(np.cumsum(pitches)))


def watch(command, log):
    """For each script, the most MB that a job and its workers held, and its jobs' CPU seconds."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
    memory, seconds = defaultdict(float), defaultdict(dict)
    while process.poll() is None:
        for job in process.children(recursive=True):
            with suppress(psutil.Error):
                words = job.cmdline()
                if len(words) > 1 and Path(words[1]).parent.name == "scripts":
                    script, family = Path(words[1]).stem, [job, *job.children()]
                    held = sum(each.memory_info().rss for each in family) / 2**20
                    memory[script] = max(memory[script], held)
                    seconds[script] |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.2)
    if process.returncode:
        log.seek(0)
        sys.exit(log.read()[-2000:])
    return {script: (memory[script], sum(seconds[script].values())) for script in sorted(memory)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs="+", default=[6, 60, 600])
    parser.add_argument("--only", help="parts of the index; by default all")
    args = parser.parse_args()
    for minutes in args.minutes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_minute(folder / "minute.mp4")
            repeat(folder / "minute.mp4", folder / "long.mp4", 60 * minutes)
            (folder / "settings.yaml").write_text(SETTINGS)
            words = ["index", folder / "long.mp4", "--library", folder / "library"]
            words += ["--configfile", folder / "settings.yaml"]
            words += ["--only", args.only] if args.only else []
            cpu, wall = busy_seconds(), time.perf_counter()
            with (folder / "log").open("w+") as log:
                jobs = watch([sys.executable, "-m", "shotdex", *words], log)
            cpu, wall = busy_seconds() - cpu, time.perf_counter() - wall
        print(f"{minutes:g} minutes: {wall:.0f} s, {cpu / wall:.2f} of {usable_cores()} cores busy")
        for script, (megabytes, seconds) in jobs.items():
            print(f"  {script:20} {megabytes:5.0f} MB {seconds:7.1f} CPU s", flush=True)


if __name__ == "__main__":
    main()
