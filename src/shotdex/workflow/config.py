"""The workflow's configuration. config/config.schema.json is generated from it."""

import json

from pydantic import Field

from shotdex.experiments.settings import CollectionSettings, Name, Paths, RunEntry
from shotdex.library.settings import LibrarySettings


class Config(LibrarySettings):
    videos: Paths = Field(default_factory=list)
    """Folders or files to index into results/library, in place of running experiments."""
    data: str = "."
    """The folder from which the collections' relative paths start."""
    collections: dict[Name, CollectionSettings] = Field(default_factory=dict)
    runs: dict[Name, RunEntry] | None = None
    """By default, every named run of config/runs.yaml that fits a collection."""


if __name__ == "__main__":
    print(json.dumps(Config.model_json_schema(), indent=2))
