"""Read judgments of shots for scoring. Large files are read without a loop over their lines."""

from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import decode, mistake, read_bytes
from shotdex.inputs.trec import field, field_lines, regular_blocks

# A stratum and a relevance: above 0 is relevant, 0 is not, below 0 is pooled but not judged.
Verdict = tuple[str, int]
Pool = dict[str, Verdict]  # by shot id
Qrels = dict[str, Pool]  # by topic id

ONLY_STRATUM = "1"


def read_qrels(path: Path) -> Qrels:
    """NIST's or trec_eval's qrels, or a judgments table that names shots or whole files."""
    data = read_bytes(path)
    try:
        return _regular_qrels(data)
    except ValueError:
        from shotdex.inputs.judgments import Judgment, parse_judgments, pool_judgments

    def item(judgment: Judgment) -> list[str]:
        if judgment.shot is None and judgment.start is not None:
            raise UserError(f"{judgment.where}: to score a run file, give a shot id, not times")
        return [judgment.shot or field(judgment.file or "")]

    return pool_judgments(parse_judgments(decode(data, path), path), item)


def qrels_lines(text: str, path: Path) -> list[tuple[int, str, str, Verdict]]:
    """The line number, topic, shot and verdict of each line of qrels, however it was saved."""
    lines = []
    seen: dict[tuple[str, str], Verdict] = {}
    layout = "'topic 0 shot [stratum] relevance'"
    for number, fields in field_lines(text, path, layout, _is_judgment):
        topic, _, shot, *stratum, relevance = fields
        verdict = (stratum[0] if stratum else ONLY_STRATUM, int(relevance))
        if seen.setdefault((topic, shot), verdict) != verdict:
            raise mistake(path, number, f"{shot} was judged otherwise for topic {topic} above")
        lines.append((number, topic, shot, verdict))
    return lines


def _is_judgment(fields: list[str]) -> bool:
    return len(fields) in (4, 5) and all(fields) and fields[-1].removeprefix("-").isdecimal()


class _Verdicts(dict[tuple[str, str], Verdict]):
    """Parses each of the few different verdicts once."""

    def __missing__(self, fields: tuple[str, str]) -> Verdict:
        return self.setdefault(fields, (fields[0], int(fields[1])))


def _regular_qrels(data: bytes) -> Qrels:
    qrels: Qrels = {}
    verdict = _Verdicts().__getitem__
    for topic, columns in regular_blocks(data):
        if len(columns) == 2:
            columns.insert(1, [ONLY_STRATUM] * len(columns[0]))
        shots, strata, relevances = columns
        pool = qrels.setdefault(topic, {})
        expected = len(pool) + len(shots)
        pool.update(zip(shots, map(verdict, zip(strata, relevances, strict=True)), strict=True))
        if len(pool) != expected or "" in pool:
            raise ValueError
    return qrels
