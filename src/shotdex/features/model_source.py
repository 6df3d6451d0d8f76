"""Find a pretrained model on the hub or in a folder, at one fixed revision."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from shotdex.errors import UserError
from shotdex.storage import digest, write_json

_SMALL_FILES = ["*.json", "*.txt", "*.model"]


@dataclass(frozen=True)
class ModelSource:
    """`name` is a hub name or an absolute folder; `revision` a commit or the folder's digest."""

    name: str
    revision: str

    @classmethod
    def read(cls, path: Path) -> "ModelSource":
        return cls(**json.loads(path.read_text()))

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))

    def folder(self) -> Path:
        """The model's files, downloaded if need be."""
        if not Path(self.name).is_absolute():
            return _snapshot(self.name, self.revision)
        if folder_revision(Path(self.name)) != self.revision:
            raise UserError(f"the model in {self.name} has changed: run `shotdex index` again")
        return Path(self.name)


def resolve_model(name: str, revision: str | None = None) -> ModelSource:
    """Fix the revision: the one asked for, else the one on this machine, else the newest."""
    if Path(name).is_absolute():
        return ModelSource(name, folder_revision(Path(name)))
    return ModelSource(name, _snapshot(name, revision).name)


def folder_revision(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        raise UserError(f"{folder} holds no model: config.json is not there")
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return digest([(path.name, path.stat().st_size, int(path.stat().st_mtime)) for path in files])


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if isinstance(config, str) and _has_weights(Path(config).parent):
        return Path(config).parent
    try:
        # The weights come last, so that their presence means the download is complete.
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_SMALL_FILES))
        for weights in ("model*.safetensors", "pytorch_model*.bin"):
            snapshot_download(name, revision=folder.name, allow_patterns=weights)
            if _has_weights(folder):
                return folder
    except Exception as error:  # the hub's client raises its HTTP library's errors as well
        reason = str(error).strip().splitlines()[0]
        raise UserError(f"could not download the model {name}: {reason}") from error
    raise UserError(f"the model {name} has no PyTorch or safetensors weights")


def _has_weights(folder: Path) -> bool:
    for single in ("model.safetensors", "pytorch_model.bin"):
        if (folder / single).is_file():
            return True
        if (index := folder / f"{single}.index.json").is_file():
            shards = json.loads(index.read_text())["weight_map"].values()
            if all((folder / shard).is_file() for shard in shards):
                return True
    return False
