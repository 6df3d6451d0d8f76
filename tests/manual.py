"""Find the examples in README.md and the pages under docs/."""

import re
import shlex
import textwrap
from typing import NamedTuple

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_PIECES = re.compile(
    r"^(?P<margin> *)```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^(?P=margin)```"
    r"|(?<=\n\n)(?P<indented>(?:    .*\n\n?)+)"
    r"|`(?P<inline>[^`]+)`",
    re.MULTILINE,
)
_COMMAND = re.compile(
    r"(?:[A-Z_0-9]+=\S* +)*(shotdex|snakemake|python|pip|pytest|curl|sbatch|\./run|\.ci/\w+)( |$)"
)
_SCRIPT = re.compile(r"(?:python )?(?:benchmarks/)?(\w+\.py\b.*)")


class Example(NamedTuple):
    """`kind` is command, python or yaml; or mention, for a command within a sentence or table."""

    kind: str
    text: str

    @property
    def words(self):
        return shlex.split(self.text, comments=True)


def examples(page):
    for piece in _PIECES.finditer(page.read_text()):
        language = piece["language"]
        block = textwrap.dedent(piece["fenced"] or piece["indented"] or "")
        if piece["inline"]:
            yield from _mentions(" ".join(piece["inline"].split()))
        elif language == "yaml":
            yield Example("yaml", piece["fenced"])
        elif language == "python" or block.startswith(("from ", "import ")):
            yield Example("python", block)
        elif language in ("sh", "bash", "console") or (not language and _COMMAND.match(block)):
            for line in block.replace("\\\n", " ").splitlines():
                if line.startswith("$ ") or (language != "console" and line[:1] not in "#"):
                    yield Example("command", line.removeprefix("$ "))


def _mentions(text):
    script = _SCRIPT.fullmatch(text)
    if script and ("benchmarks/" in text or (ROOT / "benchmarks" / script[1].split()[0]).exists()):
        yield Example("mention", f"python benchmarks/{script[1]}")
    elif _COMMAND.match(text) and " " in text and "..." not in text:
        yield Example("mention", text)
