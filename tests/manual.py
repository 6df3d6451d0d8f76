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
_EDIT = re.compile(r"(#|---) (\w+/[\w/.]+)\n")


class Example(NamedTuple):
    """`kind` is command, python, yaml, edit (of a checkout) or mention (within a sentence)."""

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
        elif _EDIT.match(block):
            yield Example("edit", block)
        elif language == "yaml":
            yield Example("yaml", piece["fenced"])
        elif language == "python" or block.startswith(("from ", "import ")):
            yield Example("python", block)
        elif language in ("sh", "bash", "console") or (not language and _COMMAND.match(block)):
            for line in block.replace("\\\n", " ").splitlines():
                if line.startswith("$ ") or (language != "console" and line[:1] not in "#"):
                    yield Example("command", line.removeprefix("$ "))


def apply_edit(checkout, block):
    """A block under `# PATH` is added to that file. One under `--- PATH` is a diff of it."""
    heading = _EDIT.match(block)
    path, lines = checkout / heading[2], block[heading.end() :]
    text = path.read_text() if path.exists() else ""
    if heading[1] == "#":
        text = f"{text}\n\n{lines}".lstrip()
    else:
        for hunk in lines.split("@@\n"):
            old, new = ("".join(re.findall(rf"(?m)^[ {sign}](.*\n)", hunk)) for sign in "-+")
            assert text.count(old) == 1, f"{heading[2]} no longer has {old!r}"
            text = text.replace(old, new)
    path.write_text(text)


def _mentions(text):
    script = _SCRIPT.fullmatch(text)
    if script and ("benchmarks/" in text or (ROOT / "benchmarks" / script[1].split()[0]).exists()):
        yield Example("mention", f"python benchmarks/{script[1]}")
    elif _COMMAND.match(text) and " " in text and "..." not in text:
        yield Example("mention", text)
