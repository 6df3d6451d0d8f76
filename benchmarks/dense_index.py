"""The peer for indexing and search: two frames a second through the model in float32, as WISE does.

    python benchmarks/dense_index.py OUTPUT.npz FILE... [--limit N] [--dtype bfloat16]

With --limit every frame is decoded and prepared but only N are embedded, and the seconds that the
model would have taken for the rest are printed: its cost does not depend on the picture.
"""

import argparse
import time

import av
import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

MODEL = "google/siglip2-base-patch16-224"
BATCH = 16


def two_a_second(path):
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        last = None
        for frame in container.decode(stream):
            if (step := int(frame.time * 2 + 0.01)) != last:
                last = step
                yield frame.to_image()


def unit(output):
    return torch.nn.functional.normalize(output.pooler_output.float(), dim=-1).numpy()


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--sentences", help="a file with one on each line, to embed as well")
    args = parser.parse_args()
    model = AutoModel.from_pretrained(MODEL, dtype=getattr(torch, args.dtype))
    processor = AutoImageProcessor.from_pretrained(MODEL)

    vectors, owners, waiting, model_seconds = [], [], [], 0.0

    def embed_waiting():
        nonlocal model_seconds
        if waiting and len(vectors) < (args.limit or np.inf):
            start = time.perf_counter()
            vectors.extend(unit(model.get_image_features(torch.cat(waiting).to(model.dtype))))
            model_seconds += time.perf_counter() - start
        waiting.clear()

    for number, path in enumerate(args.files):
        for image in two_a_second(path):
            owners.append(number)
            waiting.append(processor(image, return_tensors="pt").pixel_values)
            if len(waiting) == BATCH:
                embed_waiting()
    embed_waiting()

    sentences = []
    if args.sentences:
        with open(args.sentences) as file:  # noqa: PTH123
            tokens = AutoTokenizer.from_pretrained(MODEL)(
                file.read().splitlines(), padding="max_length", truncation=True, return_tensors="pt"
            )
        sentences = np.vstack(
            [unit(model.get_text_features(t)) for t in tokens.input_ids.split(64)]
        )
    np.savez(args.output, vectors=vectors, owners=owners, sentences=sentences)
    print(len(owners), model_seconds * (len(owners) / len(vectors) - 1))


if __name__ == "__main__":
    main()
