"""Read judgments of shots for scoring. Large files are read without a loop over their lines."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import decode, read_bytes
from shotdex.inputs.trec import ONLY_STRATUM, Pool, Qrels, RegularFile, Verdict, field, last_field


def read_qrels(path: Path) -> Qrels:
    """NIST's or trec_eval's qrels, or a judgments table that names shots or whole files."""
    return parse_qrels(read_bytes(path), path)


def parse_qrels(data: bytes, path: Path) -> Qrels:
    try:
        return dict(RegularQrels(data))
    except ValueError:
        from shotdex.inputs.judgments import Judgment, parse_judgments, pool_judgments

    def item(judgment: Judgment) -> list[str]:
        if judgment.shot is None and judgment.start is not None:
            raise UserError(f"{judgment.where}: to score a run file, give a shot id, not times")
        return [judgment.shot or field(judgment.file or "")]

    return pool_judgments(parse_judgments(decode(data, path), path), item)


class _Verdicts(dict[str | tuple[str, str], Verdict]):
    """Parses each of a topic's few different line endings once."""

    def __init__(self, topic: str) -> None:
        self.topic = topic

    def __missing__(self, ending: str | tuple[str, str]) -> Verdict:
        stratum, cell = (ONLY_STRATUM, ending) if isinstance(ending, str) else ending
        return self.setdefault(ending, (stratum, int(last_field(cell, self.topic))))


class RegularQrels(Mapping[str, Pool]):
    """Qrels as programs write them, parsed a topic at a time and not kept, which is quickest.

    Any other file raises ValueError, at the latest when all its topics have been looked up.
    """

    def __init__(self, data: bytes) -> None:
        self._file = RegularFile(data)

    def __len__(self) -> int:
        return len(self._file.blocks)

    def __iter__(self) -> Iterator[str]:
        return iter(self._file.blocks)

    def __contains__(self, topic: object) -> bool:
        return topic in self._file.blocks

    def __getitem__(self, topic: str) -> Pool:
        pool: Pool = {}
        verdict, lines = _Verdicts(topic).__getitem__, 0
        for shots, *rest in self._file.columns(topic):
            if len(rest) not in (1, 2):
                raise ValueError
            endings = rest[0] if len(rest) == 1 else zip(rest[0], rest[1], strict=True)
            pool.update(zip(shots, map(verdict, endings), strict=True))
            lines += len(shots)
        if len(pool) != lines:
            raise ValueError
        return pool
