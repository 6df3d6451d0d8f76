"""Time `shotdex shots` beside PySceneDetect's adaptive detector, each as whole processes."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import shot_peers

from shotdex.machine import usable_cores

MIXED_FILES = (
    "videos/wanna-work-together.mp4",
    "videos/tos-excerpt-vp9.webm",
    "videos/tos-battle.webm",
    "videos/psd-testvideo.mp4",
    "videos/cockatoo.mp4",
    "videos/nasa-rocket.webm",
    "videos/cuts-news.mp4",
    "videos/bbb-excerpt-720p.mp4",
    "videos/city-night.mpg",
    "awkward/foreman-hevc.mp4",
    "awkward/anamorphic-pal.mp4",
    "awkward/xdcam-1080i-anamorphic.mov",
)


def timed(commands):
    """Wall and CPU seconds to run the commands side by side."""
    cpu, wall = _children_cpu(), time.perf_counter()
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    if any([process.wait() for process in running]):  # noqa: C419 (wait for every one)
        sys.exit(f"{commands[0][0]} failed")
    return time.perf_counter() - wall, _children_cpu() - cpu


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with scenedetect")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    files = [args.data / name for name in MIXED_FILES]
    peer, cores = [args.peer_python, shot_peers.__file__, "pyscenedetect"], usable_cores()
    contenders = {
        "shotdex": [[sys.executable, "-m", "shotdex", "shots", *files, "--format", "json"]],
        "PySceneDetect": [[*peer, *files]],
        "PySceneDetect, a process a core": [[*peer, *files[i::cores]] for i in range(cores)],
    }
    # Taking turns spreads any disturbance over all of them.
    rounds = [
        {name: timed(commands) for name, commands in contenders.items()}
        for _ in range(args.repeats)
    ]
    ours = median(times["shotdex"][0] for times in rounds)
    for name in contenders:
        wall, cpu = (median(times[name][i] for times in rounds) for i in range(2))
        print(f"{name:32} {wall:6.2f} s  {cpu:6.2f} CPU s  {wall / ours:.2f}x shotdex's time")


if __name__ == "__main__":
    main()
