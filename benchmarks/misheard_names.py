"""How many names that Whisper mishears a quoted phrase still finds, and what else it then finds.

    python benchmarks/misheard_names.py DATA WORK [--split train] [--show]

FFmpeg's flite voices say sentences with the model-written names of misheard_names.txt. False
matches are counted in 200 talks. Choose settings on the training split: every other name, and the
training talks.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from text_indexes import text_index

from shotdex.inputs.documents import read_documents
from shotdex.library.settings import Text
from shotdex.models.source import resolve_model
from shotdex.models.whisper import Whisper
from shotdex.search.moments import TextQuery
from shotdex.text.passages import SPEECH, Passage

NAMES = Path(__file__).with_suffix(".txt").read_text().splitlines()
VOICES = ("slt", "rms", "awb")
SENTENCES = (
    ("We", "asked about", "yesterday"),
    ("The", "report mentions", "twice"),
    ("Nobody had", "heard of", "before"),
    ("They", "wrote about", "last week"),
    ("I", "remember", "very well"),
)
TALKS, PHRASES = 200, 100


def heard(work):
    """A transcript for each five names."""
    if not (path := work / "heard.json").exists():
        whisper, texts = Whisper(resolve_model(Text().speech_model), 1, "en"), []
        for number, first in enumerate(range(0, len(NAMES), len(SENTENCES))):
            pairs = zip(SENTENCES, NAMES[first:], strict=False)
            text = " ".join(f"{a} {b} {name} {c}." for (a, b, c), name in pairs)
            voice = f"flite=text='{text}':voice={VOICES[number % len(VOICES)]}"
            output = ["-ar", "16000", "-f", "f32le", "-"]
            command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", voice, *output]
            sound = subprocess.run(command, capture_output=True, check=True).stdout
            samples = np.frombuffer(sound, np.float32)
            [(_, words)] = whisper.transcribe(samples, [(0, len(samples))])
            texts.append("".join(word.text for word in words).strip())
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(texts))
    return json.loads(path.read_text())


def indexed(folder, texts):
    passages = (Passage(f"{n:04}", SPEECH, "", 0, 1, text) for n, text in enumerate(texts))
    return text_index(folder, passages)


def found(index, phrase, videos=None):
    return list(TextQuery(index, phrase, videos).exactly(phrase))


def ways_to_quote(number):
    name, before = NAMES[number], SENTENCES[number % len(SENTENCES)][1]
    return {"alone": name, "lower case": name.lower(), "after other words": f"{before} {name}"}


def ordinary_phrases(texts, length):
    runs = [r for text in texts for r in re.findall(r"(?<= )" + "[a-z]+ " * length, text)]
    return random.Random(length).sample(sorted({run.strip() for run in runs}), PHRASES)


def report_false(label, index, phrases, show):
    began = time.process_time()
    wrong = {p: [m.words for m in found(index, p) if m.is_misheard] for p in phrases}
    milliseconds = 1000 * (time.process_time() - began) / len(phrases)
    count = sum(map(bool, wrong.values()))
    print(f"{label}: {count} of {len(phrases)} match other words; {milliseconds:.0f} ms each")
    if show:
        print("   ", {phrase: sorted(set(words))[:4] for phrase, words in wrong.items() if words})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--show", action="store_true", help="list what was missed or matched")
    args = parser.parse_args()
    numbers = range(args.split == "test", len(NAMES), 2)
    documents = read_documents(args.data / "talks" / "docs.jsonl", labelled=True)
    texts = [talk.transcript for talk in documents if talk.split == args.split]
    with tempfile.TemporaryDirectory() as scratch:
        speech = indexed(Path(scratch, "speech"), heard(args.work))
        talks = indexed(Path(scratch, "talks"), texts[:TALKS])
        for way in ways_to_quote(0):
            phrases = {ways_to_quote(n)[way]: [f"{n // len(SENTENCES):04}"] for n in numbers}
            hits = {phrase: found(speech, phrase, videos) for phrase, videos in phrases.items()}
            exact = sum(any(not m.is_misheard for m in moments) for moments in hits.values())
            total = sum(map(bool, hits.values()))
            print(f"names {way}: {exact} of {len(hits)} found exactly, {total} in all")
            if args.show:
                print("    missed", [phrase for phrase, moments in hits.items() if not moments])
            report_false("  in the talks", talks, list(phrases), args.show)
        for length in (1, 2, 3):
            phrases = ordinary_phrases(texts[TALKS:], length)
            report_false(f"{length} ordinary words", talks, phrases, args.show)
            report_false("  with capitals", talks, [p.title() for p in phrases], args.show)


if __name__ == "__main__":
    main()
