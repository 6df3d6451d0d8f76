"""Time transcription and count its word errors, beside other ways to run the same Whisper."""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shotdex.machine import usable_cores
from shotdex.media.audio import read_sound
from shotdex.media.probe import probe
from shotdex.models.exports import WHISPER, exported
from shotdex.models.source import resolve_model
from shotdex.models.voice import RATE
from shotdex.models.whisper import Whisper
from shotdex.text.speech import transcribe


def ours(source, cores):
    whisper = Whisper(source, cores)

    def one(path):
        info = probe(path)
        return " ".join(c.text for c in transcribe(path, info, 0, info.duration, lambda: whisper))

    return lambda paths: list(ThreadPoolExecutor(cores).map(one, paths))


def pipeline(source, cores, **generation):
    import torch
    import transformers

    torch.set_num_threads(cores)
    run = transformers.pipeline("automatic-speech-recognition", str(source.folder()), device="cpu")
    return lambda paths: [run(sound(path), generate_kwargs=generation)["text"] for path in paths]


def faster_whisper(source, cores):
    from faster_whisper import WhisperModel

    folder = exported(source, WHISPER)
    model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1, num_workers=cores)

    def one(path):
        return "".join(segment.text for segment in model.transcribe(sound(path), beam_size=1)[0])

    return lambda paths: list(ThreadPoolExecutor(cores).map(one, paths))


CONTENDERS = {
    "shotdex": ours,
    "faster-whisper, int8, greedy": faster_whisper,
    "transformers pipeline, greedy": lambda source, cores: pipeline(source, cores, num_beams=1),
    "transformers pipeline": pipeline,
}


def sound(path):
    info = probe(path)
    return read_sound(path, info, RATE, 0, info.duration)


def word_errors(said, heard):
    """The edit distance between two lists of words."""
    row = list(range(len(heard) + 1))
    for word in said:
        diagonal, row[0] = row[0], row[0] + 1
        for n, other in enumerate(heard, 1):
            diagonal, row[n] = row[n], min(row[n] + 1, row[n - 1] + 1, diagonal + (word != other))
    return row[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--cores", type=int, default=usable_cores())
    parser.add_argument("--only", action="append", choices=CONTENDERS)
    parser.add_argument("--contender", help=argparse.SUPPRESS)
    args = parser.parse_args()
    with (args.data / "speech" / "transcripts.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    source = resolve_model(args.model)

    if args.contender:  # each in its own process; loading the model is not timed
        run = CONTENDERS[args.contender](source, args.cores)
        wall, cpu = time.perf_counter(), time.process_time()
        texts = run([args.data / "speech" / row["file"] for row in rows])
        print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, texts]))
        return

    from transformers import WhisperTokenizer

    normalise = WhisperTokenizer.from_pretrained(source.folder()).normalize

    def words(text):
        """The normaliser drops whatever is in brackets, but these readers speak it."""
        return normalise(re.sub(r"[()]", " ", text)).split()

    said = [words(row["text"]) for row in rows]
    total = sum(map(len, said))
    print(f"{sum(float(row['seconds']) for row in rows):.0f} s of speech, {total} words")
    for name in args.only or CONTENDERS:
        command = [sys.executable, *sys.argv, "--contender", name]
        wall, cpu, texts = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        errors = sum(map(word_errors, said, map(words, texts)))
        print(f"{name:32}{wall:6.1f} s {cpu:6.1f} CPU s  WER {errors / total:.1%} ({errors})")


if __name__ == "__main__":
    main()
