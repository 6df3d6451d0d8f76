"""A sentence-transformers model in PyTorch: the modules that its modules.json lists, in order."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from tokenizers.normalizers import Lowercase, Sequence

from shotdex.errors import UserError

_MAX_TOKENS = 128
# Of (1, tokens, width) states, in the order in which the library joins several.
_POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.amax(dim=1),
    "mean": lambda states: states.mean(dim=1),
    "lasttoken": lambda states: states[:, -1],
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")


class SentenceModel(torch.nn.Module):  # type: ignore[misc]
    """(1, tokens, width) token vectors in, a (1, dimensions) unit vector out.

    A plain transformers model, which lists no modules, has its states averaged.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        listed = _config(folder / "modules.json") or [{"type": "Transformer", "path": ""}]
        (first, root), *rest = ((m["type"].rpartition(".")[2], folder / m["path"]) for m in listed)
        if first != "Transformer":
            raise _refusal(f"begins with a module {first}")
        if _config(folder / "config_sentence_transformers.json").get("default_prompt_name"):
            raise _refusal("has a default prompt")
        self.model = transformers.AutoModel.from_pretrained(root, dtype=torch.float32)
        self.tokenizer = _tokenizer(root)
        has_pooling = rest and rest[0][0] == "Pooling"
        self.poolings = _poolings(rest.pop(0)[1]) if has_pooling else ["mean"]
        self.layers = torch.nn.Sequential(*(_layer(*module) for module in rest))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        states = self.model(inputs_embeds=tokens).last_hidden_state
        pooled = torch.cat([_POOLINGS[name](states) for name in self.poolings], dim=-1)
        vector = torch.nn.functional.normalize(self.layers(pooled), dim=-1)
        return vector.reshape(1, int(vector.shape[-1]))


class _Normalize(torch.nn.Module):  # type: ignore[misc]
    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(vectors, dim=-1)


def _tokenizer(folder: Path) -> Any:
    config = _config(folder / "sentence_bert_config.json")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(min(config.get("max_seq_length") or _MAX_TOKENS, _MAX_TOKENS))
    if config.get("do_lower_case"):
        tokenizer.normalizer = Sequence([Lowercase(), *filter(None, [tokenizer.normalizer])])
    return tokenizer


def _poolings(folder: Path) -> list[str]:
    """Older releases write a flag for each kind, such as `pooling_mode_cls_token`."""
    config = _config(folder / "config.json")
    flagged = {
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, value in config.items()
        if key.startswith("pooling_mode_") and value
    }
    named = config.get("pooling_mode") or [*filter(flagged.__contains__, _POOLINGS)]
    names = [named] if isinstance(named, str) else named
    if unknown := sorted({*names, *flagged} - _POOLINGS.keys()):
        raise _refusal(f"pools its tokens by {unknown[0]}")
    return names or ["mean"]


def _layer(kind: str, folder: Path) -> torch.nn.Module:
    if kind in ("Normalize", "Dropout"):
        return _Normalize() if kind == "Normalize" else torch.nn.Identity()
    config = _config(folder / "config.json")
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if kind != "Dense" or activation not in _ACTIVATIONS or config.get("use_residual"):
        raise _refusal(f"has a module {kind} in {folder.name}")
    linear = torch.nn.Linear(
        config["in_features"], config["out_features"], config.get("bias", True)
    )
    if (safe := folder / "model.safetensors").exists():
        weights = load_file(safe)
    else:
        weights = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
    linear.load_state_dict({name.removeprefix("linear."): w for name, w in weights.items()})
    return torch.nn.Sequential(linear, getattr(torch.nn, activation)())


def _config(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _refusal(what: str) -> UserError:
    return UserError(f"it {what}, which shotdex cannot run; choose another sentence model")
