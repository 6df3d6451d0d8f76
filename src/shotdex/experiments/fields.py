"""Kinds of value that several settings take, as people write them in YAML."""

import re
from typing import Annotated

from pydantic import BeforeValidator


def _as_text(value: object) -> object:
    """YAML reads the folder 2019 as a number."""
    return str(value) if type(value) is int else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _as_name(value: object) -> object:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name := str(value)):
        raise ValueError("a name is letters and digits, with _ . or - between them")
    return name


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, BeforeValidator(_as_name)]
Several = Annotated[list[Text], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]
