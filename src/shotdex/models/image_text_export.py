"""Convert an image-text model to 8-bit OpenVINO models, which run without PyTorch."""

import itertools
import sys
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import nncf
import numpy as np
import openvino
import torch

from shotdex.media.decode import frames
from shotdex.media.packaged import packaged_clips, packaged_photos
from shotdex.media.probe import probe
from shotdex.models.towers import Towers
from shotdex.storage import write_json


def export(model_folder: Path, destination: Path) -> None:
    towers = Towers(model_folder)
    destination.mkdir()
    write_json(destination / "shape.json", asdict(towers.shape))
    towers.tokenizer.save(str(destination / "tokenizer.json"))

    tokens = towers.tokenizer.encode("a photo")
    text = convert(towers.text, np.array([tokens.ids]), np.array([tokens.attention_mask]))
    # Only the weights: a query runs once, so its accuracy matters more than its speed.
    openvino.save_model(nncf.compress_weights(text), destination / "text.xml")

    calibration = [towers.shape.fit(picture)[None].copy() for picture in _calibration_pictures()]
    pictures = nncf.quantize(
        convert(towers.pictures, calibration[0]),
        nncf.Dataset(calibration),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(calibration),
        # The first and last layers cost little time, and most of the accuracy if quantised.
        ignored_scope=nncf.IgnoredScope(
            patterns=[".*embeddings.*", ".*head.*", ".*projection.*"], validate=False
        ),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=0.6),
        ),
    )
    openvino.save_model(pictures, destination / "pictures.xml")


def convert(tower: torch.nn.Module, *example: np.ndarray) -> openvino.Model:
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # tracing warns of fixed shapes
        return openvino.convert_model(
            tower,
            example_input=tuple(map(torch.from_numpy, example)),
            input=[array.shape for array in example],
        )


def _calibration_pictures() -> Iterator[np.ndarray]:
    for path in packaged_clips() + packaged_photos():
        for frame in itertools.islice(frames(path, probe(path)), 0, None, 60):
            yield frame.rgb(448)


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
