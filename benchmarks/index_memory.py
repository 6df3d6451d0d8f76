"""Time and peak memory of each job of `shotdex index`, as one video grows from minutes to hours."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import av
import psutil


def repeat(source, target, minutes):
    """Loop a video's packets, without encoding them again."""
    with av.open(source) as reader, av.open(target, "w") as writer:
        original = reader.streams.video[0]
        stream = writer.add_stream_from_template(original)
        packets = [
            (bytes(p), p.pts, p.dts, p.is_keyframe) for p in reader.demux(original) if p.size
        ]
        for shift in range(0, int(minutes * 60 / original.time_base), original.duration):
            for data, pts, dts, is_keyframe in packets:
                packet = av.Packet(data)
                packet.pts, packet.dts, packet.is_keyframe = pts + shift, dts + shift, is_keyframe
                packet.time_base, packet.stream = original.time_base, stream
                writer.mux(packet)


def peaks(command):
    """The most memory, in MB, that a job of each script held, its workers included."""
    process, most = psutil.Popen(command, stdout=subprocess.DEVNULL), defaultdict(float)
    while process.poll() is None:
        with suppress(psutil.Error):
            for child in process.children(recursive=True):
                words = child.cmdline()
                if len(words) > 1 and Path(words[1]).parent.name == "scripts":
                    held = sum(p.memory_info().rss for p in [child, *child.children()]) / 2**20
                    most[Path(words[1]).stem] = max(most[Path(words[1]).stem], held)
        time.sleep(0.1)
    if process.returncode:
        sys.exit("indexing failed")
    return most


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", help="an MP4 file to loop")
    parser.add_argument("--minutes", type=float, nargs="+", default=[10, 180])
    parser.add_argument("--only", default="shots,pictures")
    args = parser.parse_args()
    for minutes in args.minutes:
        with tempfile.TemporaryDirectory() as folder:
            repeat(args.video, f"{folder}/long.mp4", minutes)
            start = time.perf_counter()
            index = ["index", f"{folder}/long.mp4", "--only", args.only, "--library", f"{folder}/l"]
            most = peaks([sys.executable, "-m", "shotdex", *index])
            jobs = ", ".join(f"{script} {size:.0f} MB" for script, size in sorted(most.items()))
            print(f"{minutes:.0f} minutes: {time.perf_counter() - start:.0f} s; {jobs}")


if __name__ == "__main__":
    main()
