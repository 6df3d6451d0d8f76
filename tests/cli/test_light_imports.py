"""Commands that only print start at once."""

import subprocess
import sys

from media_makers import photo_path

from shotdex.library.library import Library
from shotdex.upkeep import add_and_scan

# Prints the packages imported that are neither Python's own nor loaded as it starts.
PROGRAM = """
import sys
before = set(sys.modules)
from shotdex.cli.main import main
try:
    main(sys.argv[1:])
finally:
    new = {name.partition(".")[0] for name in sys.modules.keys() - before}
    print(*new - set(sys.stdlib_module_names), file=sys.stderr)
"""
LIGHT = {"shotdex", "platformdirs"}


def output_and_imports(*words):
    command = [sys.executable, "-c", PROGRAM, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, set(done.stderr.splitlines()[-1].split())


def test_help_imports_no_other_package():
    printed, imports = output_and_imports("--help")
    assert "search" in printed and imports == {"shotdex"}


def test_status_imports_nothing_heavy(tmp_path):
    add_and_scan(Library(tmp_path, create=True), [photo_path("moon")])
    printed, imports = output_and_imports("status", "--library", tmp_path)
    assert "moon.png" in printed and imports <= LIGHT
