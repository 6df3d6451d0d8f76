"""The workflow's configuration. config/config.schema.json is generated from it."""

import json
from typing import Annotated

from pydantic import BeforeValidator

from shotdex.library.settings import LibrarySettings

Paths = Annotated[
    list[str],
    BeforeValidator(
        lambda value: value if isinstance(value, list) else [str(value)],
        json_schema_input_type=list[str] | str,
    ),
]


class Config(LibrarySettings):
    videos: Paths = []  # noqa: RUF012 (pydantic copies defaults)
    """Folders or files to index into results/library, in place of running experiments."""


if __name__ == "__main__":
    print(json.dumps(Config.model_json_schema(), indent=2))
