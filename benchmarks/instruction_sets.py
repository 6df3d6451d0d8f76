"""Speed and accuracy of the 8-bit models on older x86 processors, beside float32 PyTorch.

Each contender runs on one thread in a process whose libraries are capped to an instruction set.
Loading is not timed. The float32 answers are the truth for cosines; transcripts are for speech.
"""

import argparse
import csv
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

from speech import CONTENDERS, word_errors

from shotdex.library.settings import Pictures, Text
from shotdex.media.still import read_still
from shotdex.models.image_text import Encoder
from shotdex.models.sentences import SentenceEncoder
from shotdex.models.source import resolve_model

AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
CAPS = {
    "native": {},
    "avx512": {"ONEDNN_MAX_CPU_ISA": "AVX512_CORE", "MKL_ENABLE_INSTRUCTIONS": "AVX512"},
    "avx2-vnni": AVX2 | {"ONEDNN_MAX_CPU_ISA": "AVX2_VNNI"},
    "avx2": AVX2,
}
MODELS = {
    "pictures": Pictures().model,
    "queries": Pictures().model,
    "sentences": Text().sentence_model,
    "speech": Text().speech_model,
}


def ours(task):
    source = resolve_model(MODELS[task])
    if task == "speech":
        return CONTENDERS["shotdex"](source, 1)
    if task == "sentences":
        return SentenceEncoder(source, 1).texts
    return Encoder(source, 1).pictures if task == "pictures" else Encoder(source, 1).texts


def float32(task):
    import torch
    import transformers

    from shotdex.models.towers import Towers

    torch.set_grad_enabled(False)
    source = resolve_model(MODELS[task])
    if task == "speech":
        return CONTENDERS["transformers pipeline, greedy"](source, 1)
    if task == "sentences":
        model = transformers.AutoModel.from_pretrained(source.folder())
        tokens = transformers.AutoTokenizer.from_pretrained(source.folder())

        def one(text):
            pooled = model(**tokens(text, return_tensors="pt")).last_hidden_state.mean(dim=1)
            return torch.nn.functional.normalize(pooled)
    else:
        towers = Towers(source.folder())

        def one(item):
            if task == "pictures":
                return towers.pictures(torch.tensor(towers.shape.fit(item)[None]))
            ids, mask = map(torch.tensor, towers.padding.fit(towers.tokenizer.encode(item).ids))
            return towers.text(towers.text.table.weight[ids], ids, mask)

    return lambda items: torch.cat(list(map(one, items))).numpy()


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def inputs(task, args):
    if task == "speech":
        return [args.data / "speech" / row["file"] for row in clips(args)]
    if task == "pictures":
        return list(map(read_still, sorted((args.data / "coco").rglob("*.jpg"))[: args.count]))
    captions = [row["caption"] for row in table(args.data / "coco" / "captions.tsv")]
    return captions[::5][: args.count * (8 if task == "sentences" else 1)]


def clips(args):
    rows = table(args.data / "speech" / "transcripts.tsv")
    return rows[:: max(1, len(rows) // args.clips)][: args.clips]


def contend(name, args):
    """Prints the pickled CPU seconds and answers of each task."""
    found = {}
    for task in args.tasks:
        run, items = globals()[name](task), inputs(task, args)
        run(items[:1])
        started = time.process_time()
        answers = run(items)
        found[task] = (time.process_time() - started) / len(items), answers
    sys.stdout.buffer.write(pickle.dumps(found))


def accuracy(task, answers, truth, args):
    if task != "speech":
        cosines = (answers * truth).sum(axis=1)
        return f"cosine {cosines.mean():.4f}, least {cosines.min():.4f}"
    from transformers import WhisperTokenizer

    normalise = WhisperTokenizer.from_pretrained(resolve_model(MODELS[task]).folder()).normalize
    said = [normalise(row["text"]).split() for row in clips(args)]
    errors = [
        sum(map(word_errors, said, (normalise(text).split() for text in heard)))
        for heard in (answers, truth)
    ]
    return f"{errors[0]} errors in {sum(map(len, said))} words; float32 {errors[1]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public test data")
    parser.add_argument("--caps", nargs="+", choices=CAPS, default=["native", "avx2"])
    parser.add_argument("--tasks", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--count", type=int, default=16, help="pictures and queries")
    parser.add_argument("--clips", type=int, default=4, help="of speech")
    parser.add_argument("--contender", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.contender:
        return contend(args.contender, args)

    for cap in args.caps:
        env = os.environ | CAPS[cap] | {"OMP_NUM_THREADS": "1", "TRANSFORMERS_VERBOSITY": "error"}
        commands = ([sys.executable, *sys.argv, "--contender", c] for c in ("ours", "float32"))
        mine, peer = (pickle.loads(subprocess.check_output(c, env=env)) for c in commands)
        for task in args.tasks:
            (seconds, answers), (peer_seconds, truth) = mine[task], peer[task]
            speed = f"{seconds * 1000:7.1f} ms, float32 {peer_seconds * 1000:7.1f} ms"
            quality = accuracy(task, answers, truth, args)
            print(
                f"{cap:10}{task:10}{speed}, {peer_seconds / seconds:4.1f}x  {quality}", flush=True
            )


if __name__ == "__main__":
    main()
