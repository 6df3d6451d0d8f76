"""Time `shotdex score` against pytrec_eval and ranx, each as a whole process on the same files.

    python benchmarks/scoring.py DATA [--peer-python PYTHON]

DATA holds trecvid/qrels.txt and trecvid/run_rucmm.txt. The peers read no strata, so everyone
gets the qrels in four fields; shotdex is also timed on the five-field original.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEERS = {
    "pytrec_eval": """
import sys, pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
measures = {"infAP", "map", "recip_rank", "P.1,5,10,100,1000", "recall.1,5,10,100,1000"}
print(pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(run))
""",
    "ranx": """
import sys, ranx
qrels, run = ranx.Qrels.from_file(sys.argv[1], "trec"), ranx.Run.from_file(sys.argv[2], "trec")
cut = [f"{name}@{k}" for name in ("precision", "recall") for k in (1, 5, 10, 100, 1000)]
print(ranx.evaluate(qrels, run, ["map", "mrr", *cut], return_mean=False))
""",
}


def enlarge(source, target, copies, without_field=None):
    """Repeat a file's topics under new numbers."""
    rows = [line.split() for line in source.read_text().splitlines()]
    with target.open("w") as file:
        for copy in range(copies):
            for topic, *fields in rows:
                kept = [field for index, field in enumerate(fields, 2) if index != without_field]
                print(int(topic) + 1000 * copy, *kept, file=file)
    return target


def measure(command, folder):
    """Wall seconds and CPU seconds of one process."""
    # Both sides run from bytecode, as installed packages do.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def installed(python, module):
    probe = f"import importlib.util as u; raise SystemExit(not u.find_spec({module!r}))"
    return subprocess.run([python, "-c", probe]).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    peers = {name: code for name, code in PEERS.items() if installed(args.peer_python, name)}
    source = args.data / "trecvid"

    print(f"{'size':5}{'scorer':20}{'wall s':>8}{'CPU s':>8}{'wall / ours':>13}")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            run = enlarge(source / "run_rucmm.txt", Path(folder, "run"), copies)
            four = enlarge(source / "qrels.txt", Path(folder, "four"), copies, without_field=4)
            five = enlarge(source / "qrels.txt", Path(folder, "five"), copies)
            ours = [sys.executable, "-m", "shotdex", "score", "--run", run, "--qrels"]
            commands = {"shotdex": [*ours, four], "shotdex, strata": [*ours, five]}
            for name, code in peers.items():
                commands[name] = [args.peer_python, "-c", code, four, run]
            # Taking turns spreads noise evenly; the first round only fills caches.
            rounds = [
                [measure(command, folder) for command in commands.values()]
                for _ in range(args.repeats + 1)
            ][1:]
        medians = [
            [statistics.median(values) for values in zip(*samples, strict=True)]
            for samples in zip(*rounds, strict=True)
        ]
        for name, (wall, cpu) in zip(commands, medians, strict=True):
            ratio = wall / medians[0][0]
            print(f"{copies:<5}{name:20}{wall:8.3f}{cpu:8.3f}{ratio:13.2f}")


if __name__ == "__main__":
    main()
