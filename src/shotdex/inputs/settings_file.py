"""Read a YAML file of settings."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from shotdex.errors import UserError
from shotdex.inputs import limits
from shotdex.inputs.text import mistake, read_text


def read_settings_file(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.SETTINGS)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        for count, node in enumerate(_expanded(root) if root else ()):
            if count > limits.SETTINGS_VALUES:
                most = f"{limits.SETTINGS_VALUES:,} values, with its aliases written out"
                raise UserError(f"{path} is past the limit of {most}")
            if isinstance(node, yaml.MappingNode):
                _refuse_repeated_keys(node, path)
        values = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        # An unclosed bracket is noticed lines later, so say where it began too.
        begun = (
            error.context_mark and f" ({error.context}, from line {error.context_mark.line + 1})"
        )
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise mistake(path, line, f"not valid YAML: {error.problem}{begun or ''}") from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply") from None
    # PyYAML lets the last three through, from values such as 2020-13-01 or `!!bool maybe`.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise UserError(f"{path} must hold lines of `key: value`, with a space after the colon")
    return values or {}


def _expanded(node: yaml.Node) -> Iterator[yaml.Node]:
    """Each node, as often as aliases repeat it."""
    yield node
    if isinstance(node, yaml.CollectionNode):
        is_mapping = isinstance(node, yaml.MappingNode)
        for child in chain.from_iterable(node.value) if is_mapping else node.value:
            yield from _expanded(child)


def _refuse_repeated_keys(mapping: yaml.MappingNode, path: Path) -> None:
    """YAML would silently keep the last."""
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            line = key.start_mark.line + 1
            if key.value in lines:
                raise mistake(
                    path, line, f"{key.value!r} is already set on line {lines[key.value]}"
                )
            lines[key.value] = line
