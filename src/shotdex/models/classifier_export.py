"""Convert an image classifier to an OpenVINO model, which runs without PyTorch."""

import sys
from pathlib import Path

import numpy as np
import openvino
import torch
import transformers

from shotdex.models.classifier import SHAPE
from shotdex.models.image_text_export import convert
from shotdex.models.towers import PictureTower
from shotdex.storage import write_json


class _OutputLayer(PictureTower):
    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixel_values=self.normalised(pixels)).logits


def export(model_folder: Path, destination: Path) -> None:
    model = transformers.AutoModelForImageClassification.from_pretrained(
        model_folder, dtype=torch.float32
    )
    processor = transformers.AutoImageProcessor.from_pretrained(model_folder)
    blank = np.zeros((1, SHAPE.height, SHAPE.width, 3), np.uint8)
    destination.mkdir()
    converted = convert(_OutputLayer(model, processor).eval(), blank)
    openvino.save_model(converted, destination / "classifier.xml")
    write_json(destination / "classes.json", [n for _, n in sorted(model.config.id2label.items())])


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
