"""The workflow's configuration. config/config.schema.json is generated from it."""

import json

from pydantic import Field, field_validator

from shotdex.experiments.fields import Name, Several, Text
from shotdex.experiments.settings import CollectionSettings, RunEntry
from shotdex.library.settings import LibrarySettings


class Config(LibrarySettings):
    videos: Several = Field(default_factory=list)
    """Folders or files to index into results/library, in place of running experiments."""
    data: Text = "."
    """The folder from which the collections' relative paths start."""
    collections: dict[Name, CollectionSettings] = Field(default_factory=dict)
    runs: dict[Name, RunEntry] | None = None
    """By default, every named run of config/runs.yaml that fits a collection."""

    @field_validator("runs", mode="before")
    @classmethod
    def _take_a_list_of_names(cls, runs: object) -> object:
        names = [runs] if isinstance(runs, str) else runs
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return dict.fromkeys(names)
        return runs


if __name__ == "__main__":
    print(json.dumps(Config.model_json_schema(), indent=2))
