"""A search from the shell, beside a transformers script that only encodes the query.

    python benchmarks/search_start.py LIBRARY [--repeats N]

The library should have pictures and text. Both are whole processes, taking turns.
"""

import argparse
import os
import subprocess
import sys
import time

import numpy as np

WORDS = "a red tram in the snow"
PEER = f"""
import torch
from transformers import AutoTokenizer, SiglipTextModel

name = "google/siglip2-base-patch16-224"
tokenizer = AutoTokenizer.from_pretrained(name)
model = SiglipTextModel.from_pretrained(name)
with torch.inference_mode():
    tokens = tokenizer([{WORDS!r}], padding="max_length", return_tensors="pt")
    print(model(tokens.input_ids).pooler_output.shape)
"""


def seconds(*words):
    """On the clock, and of CPU."""
    before = time.perf_counter(), sum(os.times()[2:4])
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}  # or the peer would wait for the network too
    subprocess.run([sys.executable, *words], check=True, capture_output=True, env=offline)
    return np.subtract((time.perf_counter(), sum(os.times()[2:4])), before)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    commands = ["-m", "shotdex", "search", WORDS, "--library", args.library], ["-c", PEER]
    turns = [[seconds(*command) for command in commands] for _ in range(args.repeats + 1)]
    ours, peer = np.median(turns[1:], axis=0)
    for name, own, other in zip(("clock", "CPU"), ours, peer, strict=True):
        print(f"{name}: shotdex {own:.2f} s, transformers {other:.2f} s, ratio {own / other:.2f}")


if __name__ == "__main__":
    main()
