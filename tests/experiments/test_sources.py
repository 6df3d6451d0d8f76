"""Whichever way a user's method names a file, editing that file gives its steps a new digest."""

import sys
from types import ModuleType

import grimp
import pytest

from shotdex.methods import sources


def digest_of(path):
    sources._read.cache_clear()
    module = ModuleType("own_method")
    module.__file__ = str(path)
    return sources.code_of(module)[-1]


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("import os; import h", "methods/h.py"),
        ("import os, \\\n    h as helper", "methods/h.py"),
        ("try: import h\nexcept ImportError: pass", "methods/h.py"),
        ("\ufeffimport h", "methods/h.py"),
        ("def step():\n    from pack.inner import *", "methods/pack/inner.py"),
        ("import importlib\nimportlib.import_module('h')", "methods/h.py"),
        ("from solvers import lasso", "lib/solvers/lasso.py"),
        ("WEIGHTS = HERE / 'weights.v2.json'", "methods/weights.v2.json"),
        ("open('data/w.csv')", "methods/data/w.csv"),
    ],
)
def test_a_named_file_counts(tmp_path, monkeypatch, code, file):
    monkeypatch.setattr(sys, "path", [*sys.path, *(str(tmp_path / n) for n in ("methods", "lib"))])
    path, named, unrelated = (tmp_path / n for n in ("methods/m.py", file, "methods/other.py"))
    for each in (path, named):
        each.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code, encoding="utf-8")
    named.write_text("1")
    before = digest_of(path)
    unrelated.write_text("2")
    assert digest_of(path) == before
    named.write_text("2")
    assert digest_of(path) != before


def test_our_own_imports_are_all_found():
    graph = grimp.build_graph("shotdex", cache_dir=None)
    root = sources._PACKAGE.parent
    for module in graph.modules:
        path = root / f"{module.replace('.', '/')}.py"
        found = sources._read(path)[1] if path.exists() else None
        for name in graph.find_modules_directly_imported_by(module) if found is not None else ():
            is_file = (file := root / f"{name.replace('.', '/')}.py").exists()
            assert file in found or not is_file or sources._PLUMBING.match(name), (module, name)
