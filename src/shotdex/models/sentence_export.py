"""Convert a sentence-transformers model to an 8-bit OpenVINO model and a table of token vectors."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
import torch
import transformers

from shotdex.models.pieces import store_pieces

_MAX_TOKENS = 128
# Quantisation sets its ranges from these, so they differ in length, register and script.
_CALIBRATION = (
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


class _Pooled(torch.nn.Module):  # type: ignore[misc]
    """(1, tokens, width) token vectors in, (1, dimensions) out."""

    def __init__(self, model: Any, first_token: bool) -> None:
        super().__init__()
        self.model, self.first_token = model, first_token

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        states = self.model(inputs_embeds=tokens).last_hidden_state
        pooled = states[:, 0] if self.first_token else states.mean(dim=1)
        return torch.nn.functional.normalize(pooled, dim=-1).reshape(1, states.shape[-1])


def export(model_folder: Path, destination: Path) -> None:
    model = transformers.AutoModel.from_pretrained(model_folder, dtype=torch.float32).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    destination.mkdir()
    tokenizer.save(str(destination / "tokenizer.json"), pretty=False)
    store_pieces(tokenizer, destination / "pieces.sqlite")
    table = model.get_input_embeddings().weight.detach().numpy().astype(np.float16)
    np.save(destination / "tokens.npy", table)
    model.set_input_embeddings(torch.nn.Embedding(1, table.shape[1]))

    calibration = [table[tokenizer.encode(t).ids][None].astype(np.float32) for t in _CALIBRATION]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        converted = openvino.convert_model(
            _Pooled(model, _pools_first_token(model_folder)).eval(),
            example_input=torch.from_numpy(calibration[2]),
            input=[(1, -1, table.shape[1])],
        )
    quantised = nncf.quantize(
        converted,
        nncf.Dataset(calibration),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(calibration),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            disable_bias_correction=True,
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=0.6),
        ),
    )
    openvino.save_model(quantised, destination / "sentences.xml")


def _pools_first_token(model_folder: Path) -> bool:
    pooling = model_folder / "1_Pooling" / "config.json"
    return pooling.is_file() and bool(json.loads(pooling.read_text()).get("pooling_mode_cls_token"))


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
