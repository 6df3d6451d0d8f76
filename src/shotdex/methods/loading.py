"""Import a method: one of the package's modules, or a researcher's own file."""

import importlib
import importlib.util
import re
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from shotdex.errors import UserError
from shotdex.storage import digest


def load_module(name: str) -> ModuleType:
    """`name` is a path ending in .py, or a module such as `search.pictures`."""
    if name.endswith(".py"):
        return _load_file(Path(name).expanduser().resolve())
    try:
        return importlib.import_module(f"shotdex.{name}")
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("shotdex."):
            raise
        raise UserError(f"there is no method {name!r}; your own file's name ends in .py") from None


@cache
def reference_to(module: ModuleType) -> list[str]:
    """What `load_module` takes, and for a user's file its digest, so that an edit counts."""
    if module.__name__.startswith("shotdex."):
        return [module.__name__.removeprefix("shotdex.")]
    path = Path(str(module.__file__))
    return [str(path), digest(path.read_bytes().hex())]


@cache
def _load_file(path: Path) -> ModuleType:
    name = "own_" + re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    if not path.is_file():
        raise UserError(f"the method file {path} is not there")
    if name in sys.modules:
        raise UserError(f"two method files are called {path.name}; rename one")
    sys.path.append(str(path.parent))  # it may import the files beside it
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification and specification.loader
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module
