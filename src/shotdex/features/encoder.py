"""Embed pictures and words in one space, as float32 unit vectors."""

import itertools
import json
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from shotdex.errors import UserError
from shotdex.features.model_source import ModelSource
from shotdex.features.preprocessing import PictureShape
from shotdex.machine import cache_folder, usable_cores
from shotdex.storage import atomic, digest

Device = Literal["auto", "cpu", "cuda"]

EXPORT_VERSION = 1
_GPU_BATCH = 128


class Encoder:
    """Runs a model's 8-bit export on the CPU. Each tower loads when first used.

    Every input is computed alone on one thread, so no vector depends on `threads` or on what
    else was in the call.
    """

    def __init__(self, source: ModelSource, threads: int | None = None) -> None:
        self.source = source
        self.threads = threads or usable_cores()
        self.folder = exported(source)
        self._mapped: list[object] = []  # compiled models read their weights from these
        self.shape = PictureShape(**json.loads((self.folder / "shape.json").read_text()))

    def pictures(self, pictures: Iterable[np.ndarray]) -> np.ndarray:
        """(n, dimensions) for n RGB arrays of any size."""
        return _infer(self._picture_model, ([self.shape.fit(rgb)[None]] for rgb in pictures))

    def texts(self, texts: Iterable[str]) -> np.ndarray:
        """(n, dimensions) for n texts; words past the model's length are cut off."""
        # Undecodable bytes from a shell arrive as surrogates, which the tokenizer refuses.
        encodings = (self._tokenizer.encode(t.encode(errors="replace").decode()) for t in texts)
        inputs = ([np.array([e.ids]), np.array([e.attention_mask])] for e in encodings)
        return _infer(self._text_model, inputs)

    def fixed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Like `texts`, for a long list that does not change: computed once on each machine."""
        path = self.folder / f"texts-{digest(list(texts))}.npy"
        _make_once(path, lambda scratch: np.save(scratch, self.texts(texts)))
        return np.load(path)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    @cached_property
    def _text_model(self) -> Any:
        return self._compile("text.xml")

    @cached_property
    def _picture_model(self) -> Any:
        return self._compile("pictures.xml")

    def _compile(self, name: str) -> Any:
        import openvino

        settings = {
            "NUM_STREAMS": self.threads,
            "INFERENCE_NUM_THREADS": self.threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,  # jobs that run side by side would share the same cores
        }
        core = openvino.Core()

        def compile_to(scratch: Path) -> None:
            compiled = core.compile_model(self.folder / name, "CPU", settings)
            scratch.write_bytes(compiled.export_model().getbuffer())

        # Compiling takes longer than a query, and its result suits one processor and release.
        traits = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        processor = digest(openvino.get_version(), [core.get_property("CPU", t) for t in traits])
        path = self.folder / f"{Path(name).stem}-{processor}.blob"
        _make_once(path, compile_to)
        self._mapped.append(openvino.Tensor(np.memmap(path, mode="c"), shared_memory=True))
        return core.import_model(self._mapped[-1], "CPU", settings)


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


def bulk_encoder(source: ModelSource, threads: int, device: Device) -> Encoder:
    """The fastest encoder here for many pictures."""
    # Importing PyTorch takes seconds, so only ask it where a driver is installed.
    if device == "cuda" or (device == "auto" and shutil.which("nvidia-smi")):
        import torch

        if torch.cuda.is_available():
            return HalfPrecisionEncoder(source, threads, "cuda")
        if device == "cuda":
            raise UserError("the setting pictures.device is cuda, but PyTorch finds no GPU")
    return Encoder(source, threads)


def export_folder(source: ModelSource) -> Path:
    return cache_folder() / "models" / digest(source.name, source.revision, EXPORT_VERSION)


def exported(source: ModelSource) -> Path:
    """The folder of this machine's export, made now if it is not there."""

    def export(scratch: Path) -> None:
        print(f"Preparing {source.name} for this machine, once.", file=sys.stderr)
        # Its own process, so that the memory of PyTorch and the converter is given back.
        command = [sys.executable, "-m", "shotdex.features.export"]
        command += [str(source.folder()), str(scratch)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            last_words = done.stderr.strip().rpartition("\n")[2] or "out of memory?"
            raise UserError(f"could not prepare the model {source.name}: {last_words}")

    folder = export_folder(source)
    _make_once(folder, export)
    return folder


def _make_once(path: Path, make: Callable[[Path], None]) -> None:
    if path.exists():
        return
    from filelock import FileLock

    with FileLock(f"{path}.lock"):
        if not path.exists():
            with atomic(path) as scratch:
                make(scratch)


def _infer(model: Any, inputs: Iterable[list[np.ndarray]]) -> np.ndarray:
    # Not OpenVINO's own queue: its Python callbacks can deadlock when the model is freed.
    # One request more than there are streams, so that none waits for its input to be prepared.
    limit = int(model.get_property("NUM_STREAMS")) + 1
    running: deque[Any] = deque()
    rows = []

    def finish_oldest() -> Any:
        request = running.popleft()
        request.wait()
        rows.append(request.get_output_tensor().data[0].copy())
        return request

    for arrays in inputs:
        request = finish_oldest() if len(running) == limit else model.create_infer_request()
        request.start_async(arrays[: len(model.inputs)])
        running.append(request)
    while running:
        finish_oldest()
    return np.array(rows, np.float32).reshape(len(rows), model.output().shape[1])
