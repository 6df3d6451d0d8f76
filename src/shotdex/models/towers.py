"""An image-text model in PyTorch, as two plain functions from arrays to unit vectors."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.normalizers import NFC, Lowercase, Sequence

from shotdex.errors import UserError
from shotdex.models.preprocessing import Padding, PictureShape

_MAX_TOKENS = 77


class PictureTower(torch.nn.Module):  # type: ignore[misc]
    """(n, height, width, 3) uint8 in, (n, dimensions) float32 out."""

    def __init__(self, model: Any, processor: Any) -> None:
        super().__init__()
        self.model = model
        mean, deviation = (
            (processor.image_mean, processor.image_std) if processor.do_normalize else (0, 1)
        )
        self.register_buffer("mean", torch.tensor(mean) * 255.0)
        self.register_buffer("deviation", torch.tensor(deviation) * 255.0)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return _unit(self.model.get_image_features(pixel_values=self.normalised(pixels)))

    def normalised(self, pixels: torch.Tensor) -> torch.Tensor:
        return ((pixels.to(self.mean.dtype) - self.mean) / self.deviation).permute(0, 3, 1, 2)


class TextTower(torch.nn.Module):  # type: ignore[misc]
    """The vectors, ids and mask of padded tokens in, (n, dimensions) float32 out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.masks_padding = model, not _is_siglip(model)
        tables = (m for m in model.text_model.modules() if isinstance(m, torch.nn.Embedding))
        self.table = next(t for t in tables if len(t.weight) == model.config.text_config.vocab_size)

    def forward(self, vectors: torch.Tensor, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        self.table.forward = lambda ids: vectors  # few of these models take `inputs_embeds`
        # SigLIP was trained to read its padding, and gives poor vectors if that is masked.
        masking = {"attention_mask": mask} if self.masks_padding else {}
        return _unit(self.model.get_text_features(input_ids=ids, **masking))


class Towers:
    """Both towers of the model in `folder`, with what prepares their input."""

    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
        if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
            raise UserError(f"{type(model).__name__} is not an image-text model")
        processor = transformers.AutoImageProcessor.from_pretrained(folder)
        described = transformers.AutoTokenizer.from_pretrained(folder)

        self.shape = _picture_shape(processor)
        self.pictures = PictureTower(model, processor).eval()
        self.text = TextTower(model).eval()
        self.tokenizer = getattr(described, "backend_tokenizer", None) or Tokenizer.from_file(
            str(folder / "tokenizer.json")
        )
        length = min(model.config.text_config.max_position_embeddings, _MAX_TOKENS)
        self.padding = Padding(length, described.pad_token_id or 0)
        self.tokenizer.enable_truncation(length)
        self.tokenizer.no_padding()
        if _is_siglip(model):  # trained on lower case, which SigLIP 2's tokenizer does not know
            own = filter(None, [self.tokenizer.normalizer])
            self.tokenizer.normalizer = Sequence([NFC(), Lowercase(), *own])


def _is_siglip(model: Any) -> bool:
    return "siglip" in model.config.model_type


def _picture_shape(processor: Any) -> PictureShape:
    crop = bool(getattr(processor, "do_center_crop", False))
    size = (processor.crop_size if crop else processor.size) or {}
    side = size.get("shortest_edge")
    width, height = size.get("width") or side, size.get("height") or side
    if not (width and height):
        raise UserError("models without a fixed picture size are not supported")
    return PictureShape(width, height, crop)


def _unit(features: Any) -> torch.Tensor:
    vectors = getattr(features, "pooler_output", features)
    return torch.nn.functional.normalize(vectors.float(), dim=-1)
