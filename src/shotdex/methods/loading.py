"""Import a method: one of the package's modules, or a researcher's own file."""

import importlib
import importlib.util
import json
import re
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from shotdex.errors import UserError
from shotdex.store.artifacts import CODE, RECIPE, STAGES, Stage

# By the names that the setting `method` takes.
_METHODS = {
    "search.fused": "search.default",
    "search.pictures": "search.pictures",
    "search.combination": "published.cmu.method",
    "search.waseda": "published.waseda.method",
    "tags.default": "tags.default",
    "tags.ljgl": "published.ljgl.method",
    "tags.vote": "published.ljgl.vote",
    "copies.default": "copies.default",
    "copies.mfh": "published.mfh.method",
    "subjects.default": "subjects.default",
    "subjects.chemnitz": "published.chemnitz.method",
}


def load_module(name: str) -> ModuleType:
    """`name` is a path ending in .py, or that of a method such as `search.pictures`."""
    if name.endswith(".py"):
        return _load_file(Path(name).expanduser().resolve())
    if name not in _METHODS:
        known = f"choose from {', '.join(_METHODS)}, or name your own file, ending in .py"
        raise UserError(f"there is no method {name!r}; {known}")
    return importlib.import_module(f"shotdex.{_METHODS[name]}")


def load_step(folder: Path) -> Stage:
    """The user's step that an artifact's folder is for. Its recipe names the file."""
    recipe = json.loads((folder / RECIPE).read_bytes())
    file, module, *_ = recipe["settings"][CODE]
    if module.startswith("own_"):
        _load_file(Path(file))
    else:  # a helper, which a method's file imports by this name
        sys.path.append(str(Path(file).parents[module.count(".") + file.endswith("__init__.py")]))
        importlib.import_module(module)
    return STAGES[recipe["stage"]["name"]]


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
