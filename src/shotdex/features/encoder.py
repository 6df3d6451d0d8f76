"""Embed pictures and words in one space, as float32 unit vectors."""

import itertools
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Literal

import numpy as np

from shotdex.errors import UserError
from shotdex.features.exports import IMAGE_TEXT, exported, make_once
from shotdex.features.model_source import ModelSource
from shotdex.features.preprocessing import PictureShape
from shotdex.features.runtime import VectorModel, encodable
from shotdex.machine import usable_cores
from shotdex.storage import digest

Device = Literal["auto", "cpu", "cuda"]

_GPU_BATCH = 128


class Encoder:
    """Runs a model's 8-bit export on the CPU. Each tower loads when first used.

    Every input is computed alone on one thread, so no vector depends on `threads` or on what
    else was in the call.
    """

    def __init__(self, source: ModelSource, threads: int | None = None) -> None:
        self.source = source
        self.threads = threads or usable_cores()
        self.folder = exported(source, IMAGE_TEXT)
        self.shape = PictureShape(**json.loads((self.folder / "shape.json").read_text()))

    def pictures(self, pictures: Iterable[np.ndarray]) -> np.ndarray:
        """(n, dimensions) for n RGB arrays of any size."""
        return self._picture_model.vectors([self.shape.fit(rgb)[None]] for rgb in pictures)

    def texts(self, texts: Iterable[str]) -> np.ndarray:
        """(n, dimensions) for n texts; words past the model's length are cut off."""
        encodings = (self._tokenizer.encode(encodable(t)) for t in texts)
        inputs = ([np.array([e.ids]), np.array([e.attention_mask])] for e in encodings)
        return self._text_model.vectors(inputs)

    def fixed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Like `texts`, for a long list that does not change: computed once on each machine."""
        path = self.folder / f"texts-{digest(list(texts))}.npy"
        make_once(path, lambda scratch: np.save(scratch, self.texts(texts)))
        return np.load(path)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def _text_model(self) -> VectorModel:
        return VectorModel(self.folder / "text.xml", self.threads)

    @cached_property
    def _picture_model(self) -> VectorModel:
        return VectorModel(self.folder / "pictures.xml", self.threads)


class HalfPrecisionEncoder(Encoder):
    """Embeds pictures with the original model in float16 on a PyTorch device."""

    def __init__(self, source: ModelSource, threads: int | None, device: str) -> None:
        from shotdex.features.towers import Towers

        super().__init__(source, threads)
        self._device = device
        self._tower = Towers(source.folder()).pictures.half().to(device)

    def pictures(self, pictures: Iterable[np.ndarray]) -> np.ndarray:
        import torch

        remaining, blocks = iter(pictures), []
        with torch.inference_mode(), ThreadPoolExecutor(self.threads) as pool:
            while block := list(pool.map(self.shape.fit, itertools.islice(remaining, _GPU_BATCH))):
                pixels = torch.from_numpy(np.stack(block)).to(self._device)
                blocks.append(self._tower(pixels).cpu().numpy())
        return np.concatenate(blocks) if blocks else super().pictures([])


def may_have_gpu() -> bool:
    """Importing PyTorch to ask takes seconds. Slurm names the GPUs that it has given to a job."""
    withheld = "SLURM_JOB_ID" in os.environ and not os.environ.get("CUDA_VISIBLE_DEVICES")
    return bool(shutil.which("nvidia-smi")) and not withheld


def bulk_encoder(source: ModelSource, threads: int, device: Device) -> Encoder:
    """The fastest encoder here for many pictures."""
    if device == "cuda" or (device == "auto" and may_have_gpu()):
        import torch

        if torch.cuda.is_available():
            return HalfPrecisionEncoder(source, threads, "cuda")
        if device == "cuda":
            raise UserError("the setting pictures.device is cuda, but PyTorch finds no GPU")
    return Encoder(source, threads)
