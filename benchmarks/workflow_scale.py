"""What the workflow costs on top of the computation, for a library of many short videos.

    python benchmarks/workflow_scale.py DATA WORK [--videos 100 1000 10000] [--only shots]

The videos are the first 12 frames, four seconds, of MSR-VTT's clips, repeated with an ending that
makes each a different file. The bare computation is our own functions in a process pool, storing
nothing.
"""

import argparse
import io
import itertools
import shutil
import struct
from pathlib import Path

import av
from timing import HERE, process_seconds, shotdex_seconds, workflow_seconds

LAST_RULES = {"shots": "join_shot_table", "pictures": "build_search_index"}


def beginning(path):
    with av.open(path) as reader, av.open(clip := io.BytesIO(), "w", "mp4") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        for packet in itertools.islice(reader.demux(video=0), 12):
            packet.stream = stream
            writer.mux(packet)
    return clip.getvalue()


def write_videos(clips, folder, numbers):
    for number in numbers:
        if not (path := folder / f"{number // 500:03}" / f"{number:06}.mp4").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            padding = struct.pack(">I4sQ", 16, b"free", number)
            path.write_bytes(clips[number % len(clips)] + padding)


def empty_workflow_seconds(work):
    (folder := work / "empty").mkdir(parents=True, exist_ok=True)
    (folder / "Snakefile").write_text("rule all:\n    input: []\n")
    return min(process_seconds("-m", "snakemake", "--cores", 32, cwd=folder) for _ in range(2))


def measure(clips, work, count, part):
    videos, run = work / f"short-{count}", work / "run"
    write_videos(clips, videos, range(count))
    for old in (run, videos / "added"):
        shutil.rmtree(old, ignore_errors=True)

    def index():
        library = run / "results" / "library"
        return shotdex_seconds("index", videos, "--only", part, "--library", library)

    bare = process_seconds(HERE / "floors.py", "compute", part, videos)
    first, again = index(), index()
    write_videos(clips, videos / "added", [count])
    added = index()
    workflow_seconds(run, videos, LAST_RULES[part])  # the first also notes the sidecars
    by_snakemake = workflow_seconds(run, videos, LAST_RULES[part])
    empty = empty_workflow_seconds(work)
    print(
        f"{count}\t{bare:.1f}\t{first:.1f}\t{first / bare - 1:+.0%}\t{added:.1f}\t{again:.1f}"
        f"\t{by_snakemake:.1f}\t{empty:.1f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("work", type=Path, help="where made videos are kept")
    parser.add_argument("--videos", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--only", choices=LAST_RULES, default="shots")
    args = parser.parse_args()
    clips = [beginning(path) for path in sorted(args.data.glob("msrvtt/*.mp4"))]
    print("videos\tbare\tindex\tadded\tone more\trerun\trerun by Snakemake\tempty workflow")
    for count in args.videos:
        measure(clips, args.work.absolute(), count, args.only)


if __name__ == "__main__":
    main()
