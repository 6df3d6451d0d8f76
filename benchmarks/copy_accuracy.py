"""Copies missed, false alarms and localisation, on silent edited queries of 4-10 s.

    python benchmarks/copy_accuracy.py DATA WORK [--split tuning] [--peers PYTHON] [--signature]

Queries and the library are kept in WORK. The two splits take their copies from different footage.
`--peers` names a Python for copy_peers.py; `--signature` needs ffmpeg on the path.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from shotdex.evaluation.copy_queries.picture_edits import FRAME_RATE, edits_of
from shotdex.evaluation.copy_queries.plan import PICTURE_TRANSFORMATIONS, plan_queries
from shotdex.evaluation.copy_queries.render import write_query
from shotdex.media.probe import probe

BASES, SEED = 45, 18
EDITS = {
    "mirrored": {"mirror"},
    "cropped": {"crop", "upright_crop", "feed_crop"},
    "inset": {"in_front", "screen_recording"},
}
SOURCES = {
    "tuning": """bbb-full-184p.ts bikes.mp4 bottles.mp4 chair-orig-22-sd-bar.mp4 city-night.mpg
        cockatoo.mp4 nasa-rocket.mkv psd-testvideo.mp4""",
    "test": """car-park.mp4 carphone-pristine.mp4 chaplin.mp4 cuts-news.mp4 flower.mp4
        his-girl-friday.mp4 skyline-v1.m4v skyline-v2.m4v tos-battle.webm tos-first-100s.mp4
        wanna-work-together.mp4""",
}
# MSR-VTT clips, in the order of their names: as sources, as unrelated footage, and in the library.
CLIPS = {
    "tuning": (slice(0, 9), slice(40, 62), [slice(0, 40), slice(62, 80)]),
    "test": (slice(80, 89), slice(100, 125), [slice(0, 100)]),
}


def shotdex(*words):
    command = [sys.executable, "-m", "shotdex", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def peer(python, name, references, queries=()):
    files = json.dumps({"references": [*map(str, references)], "queries": [*map(str, queries)]})
    command = [python, Path(__file__).with_name("copy_peers.py"), name]
    output = subprocess.run(command, input=files, check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(output.stdout.splitlines()[-1])


def prepare(data, work, split, bases, seed=SEED):
    """The library's videos, and the plan of each query file."""
    clips = sorted((data / "msrvtt").glob("*.mp4"))
    sources = [data / "videos" / name for name in SOURCES[split].split()]
    copied, unrelated, kept = CLIPS[split]
    plans = plan_queries(sources + clips[copied], clips[unrelated], bases, seed)
    queries = {work / f"{split}-{seed}" / f"{plan.name}.mp4": plan for plan in plans}
    for path, plan in queries.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_query(plan, work / "unfinished.mp4")
            (work / "unfinished.mp4").rename(path)
    return sources + [clip for part in kept for clip in clips[part]], queries


def ours(library, queries, *options):
    rows = json.loads(
        shotdex("copies", *queries, "--library", library, "--format", "json", *options)
    )
    keys = ("query", "video", "start", "end", "score", "query_start", "edits")
    return [[row[key] for key in keys] for row in rows]


def score(matches, queries, threshold=None):
    """A hit overlaps the truth in the right video; one a query. The rest are false alarms.

    Without a threshold, take the lowest that gives no false alarm.
    """
    hits, alarms = {}, []
    for query, video, start, end, value, *_ in sorted(matches, key=lambda match: -match[4]):
        truth = queries[Path(query)].truth
        right = truth and Path(video) == truth.video
        shared = min(end, truth.end) - max(start, truth.start) if right else 0
        if shared > 0 and Path(query) not in hits:
            hits[Path(query)] = value, 2 * shared / (end - start + truth.end - truth.start)
        else:
            alarms.append(value)
    if threshold is None:
        threshold = np.nextafter(max(alarms, default=0.0), np.inf)
    f1 = {query: f1 for query, (value, f1) in hits.items() if value >= threshold}
    row = missed(queries, f1)
    row["found"] = f"{len(f1)} of {sum(bool(plan.truth) for plan in queries.values())}"
    row["false alarms"] = sum(value >= threshold for value in alarms)
    return row | {"F1": f"{np.mean(list(f1.values()) or [0]):.2f}", "threshold": f"{threshold:.2f}"}


def described(matches, queries):
    """Of the copies found: how often the edits are right, and the offset at normal speed."""
    right, lags, best = [], [], {}
    for match in sorted(matches, key=lambda match: match[4]):
        truth = queries[Path(match[0])].truth
        if truth and Path(match[1]) == truth.video and match[4] >= 0.5:
            best[Path(match[0])] = match
    for query, (_, _, start, _, _, query_start, edits) in best.items():
        plan, info = queries[query], probe(queries[query].truth.video)
        made = {edit.__name__ for edit in edits_of(plan.picture, np.random.default_rng(plan.seed))}
        due = {word for word, makers in EDITS.items() if made & makers}
        # These may or may not take a part of the picture away.
        open_question = made & {"shift", "camcord"} or info.height > info.width
        speeds = [float(edit.split()[-1][:-1]) for edit in edits if "." in edit]
        named = {edit for edit in edits if "." not in edit}
        right.append(
            named ^ due <= ({"cropped"} if open_question else set())
            and abs([*speeds, 1][0] - plan.speed) < 0.05
        )
        if made <= {"gamma", "pattern"}:
            lag = start - query_start - plan.truth.start + plan.truth.query_start
            lags.append(abs(lag) * min(info.frame_rate, FRAME_RATE))
    return {
        "edits all right": f"{np.mean(right):.1%}",
        "offset within a frame (gamma, pattern)": f"{np.mean(np.array(lags) <= 1):.1%}",
    }


def missed(queries, found):
    shares = {
        name: np.mean([q not in found for q, p in queries.items() if p.truth and p.picture == name])
        for name in PICTURE_TRANSFORMATIONS
    }
    shares["mean missed"] = np.mean(list(shares.values()))
    return {name: f"{share:.1%}" for name, share in shares.items()}


def signature_finds(query, truth, work):
    """ffmpeg keeps no index, so it is shown only the true source, and can raise no false alarm."""
    source, quiet = work / f"{truth.video.stem}-{truth.start}.mp4", ["ffmpeg", "-nostdin"]
    if not source.exists():
        stretch = ["-ss", f"{max(0, truth.start - 3)}", "-to", f"{truth.end + 3}"]
        small = ["-an", "-vf", "fps=25,scale=320:-2", "-crf", "16", "-preset", "ultrafast"]
        subprocess.run(
            [*quiet, "-v", "error", "-i", truth.video, *stretch, *small, source], check=True
        )
    graph = "[0:v][1:v]signature=nb_inputs=2:detectmode=full"
    command = [*quiet, "-i", query, "-i", source, "-filter_complex", graph, "-f", "null", "-"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:  # it can crash on a very small picture
        print(f"ffmpeg failed on {query.name}, which counts as a miss")
    return "matching of video 0 at" in result.stderr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("--split", choices=SOURCES, default="test")
    parser.add_argument("--bases", type=int, default=BASES, help="each is edited in every way")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--reuse", action="store_true", help="score our last matches again")
    parser.add_argument("--signature", action="store_true")
    parser.add_argument("--cores", default=1)
    args = parser.parse_args()

    references, queries = prepare(args.data, args.work, args.split, args.bases, args.seed)
    library = args.work / f"{args.split}-library"
    cores = ("--cores", args.cores)
    print(shotdex("index", *references, "--only", "fingerprints", "--library", library, *cores))
    saved = args.work / f"{args.split}-{args.seed}-matches.json"
    if not (args.reuse and saved.exists()):
        saved.write_text(json.dumps(ours(library, queries, "--all", *cores)))
    matches = json.loads(saved.read_text())
    table = {
        "shotdex": score(matches, queries, 0.5) | described(matches, queries),
        "shotdex, no false alarm": score(matches, queries),
    }
    if args.peers:
        for name, found in peer(args.peers, "vpdq", references, queries).items():
            table[name] = score(found, queries)
    if args.signature:
        found = [
            q for q, p in queries.items() if p.truth and signature_finds(q, p.truth, args.work)
        ]
        table["ffmpeg signature"] = missed(queries, found)

    print(f"{len(queries)} queries, {sum(bool(p.truth) for p in queries.values())} with a copy")
    print("| |", " | ".join(table), "|")
    for name in table["shotdex"]:
        print("|", name, "|", " | ".join(str(row.get(name, "")) for row in table.values()), "|")


if __name__ == "__main__":
    main()
