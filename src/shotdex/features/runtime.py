"""Export a model once on each machine, and run the export without PyTorch."""

import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from shotdex.errors import UserError
from shotdex.features.model_source import ModelSource
from shotdex.machine import cache_folder
from shotdex.storage import atomic, digest


def exported(source: ModelSource, exporter: str, version: int | str) -> Path:
    """The folder that the module `exporter` writes for a model, made now if it is not there."""

    def export(scratch: Path) -> None:
        print(f"Preparing {source.name} for this machine, once.", file=sys.stderr)
        # Its own process, so that the memory of PyTorch and the converter is given back.
        command = [sys.executable, "-m", exporter, str(source.folder()), str(scratch)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            last_words = done.stderr.strip().rpartition("\n")[2] or "out of memory?"
            raise UserError(f"could not prepare the model {source.name}: {last_words}")

    folder = cache_folder() / "models" / digest(source.name, source.revision, version)
    make_once(folder, export)
    return folder


def make_once(path: Path, make: Callable[[Path], None]) -> None:
    if path.exists():
        return
    from filelock import FileLock

    with FileLock(f"{path}.lock"):
        if not path.exists():
            with atomic(path) as scratch:
                make(scratch)


def cpu_settings(threads: int) -> dict[str, Any]:
    """Each input runs alone on one thread, so no result depends on their number."""
    return {
        "NUM_STREAMS": threads,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,  # jobs that run side by side would share the same cores
    }


class VectorModel:
    """An OpenVINO model whose output is one vector."""

    def __init__(self, path: Path, threads: int) -> None:
        import openvino

        core, settings = openvino.Core(), cpu_settings(threads)

        def compile_to(scratch: Path) -> None:
            compiled = core.compile_model(path, "CPU", settings)
            scratch.write_bytes(compiled.export_model().getbuffer())

        # Compiling takes longer than a query, and its result suits one processor and release.
        traits = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        processor = digest(openvino.get_version(), [core.get_property("CPU", t) for t in traits])
        blob = path.with_name(f"{path.stem}-{processor}.blob")
        make_once(blob, compile_to)
        # The compiled model reads its weights from this.
        self._mapped = openvino.Tensor(np.memmap(blob, mode="c"), shared_memory=True)
        self._model = core.import_model(self._mapped, "CPU", settings)

    def vectors(self, inputs: Iterable[list[np.ndarray]]) -> np.ndarray:
        """(n, dimensions) for n lists of input arrays."""
        # Not OpenVINO's own queue: its Python callbacks can deadlock when the model is freed.
        # One request more than there are streams, so that none waits for its input.
        model = self._model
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
        dimensions = model.output().partial_shape[1].get_length()
        return np.array(rows, np.float32).reshape(len(rows), dimensions)


def encodable(text: str) -> str:
    """Undecodable bytes from a shell arrive as surrogates, which tokenizers refuse."""
    return text.encode(errors="replace").decode()
