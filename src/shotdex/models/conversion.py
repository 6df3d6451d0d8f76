"""Convert PyTorch models to OpenVINO's, which run without PyTorch. `exports.py` calls these."""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
import torch
import transformers

from shotdex.media.decode import frames
from shotdex.media.packaged import packaged_clips, packaged_photos
from shotdex.media.probe import probe
from shotdex.models.classifier import SHAPE
from shotdex.models.sentence_modules import SentenceModel
from shotdex.models.towers import PictureTower, Towers
from shotdex.models.vocabulary import store_vocabulary
from shotdex.storage import write_json

# Quantisation sets its ranges from these, so they differ in length, register and script.
_SENTENCES = (
    "music",
    "climate change",
    "A woman is slicing onions in a small kitchen.",
    "BREAKING NEWS: 14 injured as train derails near the border",
    "so um what we did next was we took the whole thing apart and, you know, started again",
    "The committee met on 3 March 1987. It found that the bridge had been built with the wrong "
    "steel, that nobody had inspected it for eleven years, and that repairs would cost more than "
    "a new one. The mayor resigned the following week, and the ferry went back into service.",
    "Why do cells divide? (Laughter) I asked my teacher, and she didn't know either.",
    "Die Regierung hat am Montag ein neues Gesetz über erneuerbare Energien beschlossen.",
    "Je ne sais pas où il est parti, mais il reviendra demain matin.",
    "El equipo ganó el partido en el último minuto.",
    "Вчера в городе прошёл сильный дождь.",
    "今天我们要讨论人工智能对教育的影响。",
    "明日の朝、駅で会いましょう。",
    "وصل الرئيس إلى العاصمة صباح اليوم",
    "किसानों को इस साल अच्छी बारिश की उम्मीद है।",
)


class _OutputLayer(PictureTower):
    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixel_values=self.normalised(pixels)).logits


def export_text_tower(model_folder: Path, destination: Path) -> None:
    towers = Towers(model_folder)
    destination.mkdir()
    write_json(destination / "padding.json", asdict(towers.padding))
    table = towers.text.table.weight.detach().numpy()
    store_vocabulary(towers.tokenizer, table, destination)
    ids, mask = towers.padding.fit(towers.tokenizer.encode("a photo").ids)
    text = _convert(towers.text, table[ids], ids, mask)
    # Only the weights: a query runs once, so its accuracy matters more than its speed.
    openvino.save_model(nncf.compress_weights(text), destination / "text.xml")


def export_picture_tower(model_folder: Path, destination: Path) -> None:
    towers = Towers(model_folder)
    destination.mkdir()
    write_json(destination / "shape.json", asdict(towers.shape))
    calibration = [towers.shape.fit(picture)[None].copy() for picture in _calibration_pictures()]
    # The first and last layers cost little time, and most of the accuracy if quantised.
    spared = nncf.IgnoredScope(
        patterns=[".*embeddings.*", ".*head.*", ".*projection.*"], validate=False
    )
    pictures = _quantise(_convert(towers.pictures, calibration[0]), calibration, spared)
    openvino.save_model(pictures, destination / "pictures.xml")


def export_sentences(model_folder: Path, destination: Path) -> None:
    modules = SentenceModel(model_folder).eval()
    destination.mkdir()
    table = modules.model.get_input_embeddings().weight.detach().numpy().astype(np.float16)
    store_vocabulary(modules.tokenizer, table, destination)
    modules.model.set_input_embeddings(torch.nn.Embedding(1, table.shape[1]))

    ids = (modules.tokenizer.encode(sentence).ids for sentence in _SENTENCES)
    calibration = [table[each][None].astype(np.float32) for each in ids]
    converted = _convert(modules, calibration[2], shapes=[(1, -1, table.shape[1])])
    openvino.save_model(_quantise(converted, calibration), destination / "sentences.xml")


def export_classifier(model_folder: Path, destination: Path) -> None:
    model = transformers.AutoModelForImageClassification.from_pretrained(
        model_folder, dtype=torch.float32
    )
    processor = transformers.AutoImageProcessor.from_pretrained(model_folder)
    blank = np.zeros((1, SHAPE.height, SHAPE.width, 3), np.uint8)
    destination.mkdir()
    converted = _convert(_OutputLayer(model, processor).eval(), blank)
    openvino.save_model(converted, destination / "classifier.xml")
    write_json(destination / "classes.json", [n for _, n in sorted(model.config.id2label.items())])


def _convert(module: torch.nn.Module, *example: np.ndarray, shapes: list | None = None) -> Any:
    """It takes inputs of the `example`'s shapes, or of `shapes`, in which -1 is any length."""
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # tracing warns of fixed shapes
        return openvino.convert_model(
            module,
            example_input=tuple(map(torch.from_numpy, example)),
            input=shapes or [array.shape for array in example],
        )


def _quantise(model: Any, calibration: list[np.ndarray], spared: Any = None) -> Any:
    """A transformer in 8 bits, but for the `spared` layers."""
    return nncf.quantize(
        model,
        nncf.Dataset(calibration),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(calibration),
        ignored_scope=spared,
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=0.6),
        ),
    )


def _calibration_pictures() -> Iterator[np.ndarray]:
    for path in packaged_clips() + packaged_photos():
        for frame in itertools.islice(frames(path, probe(path)), 0, None, 60):
            yield frame.rgb(448)
