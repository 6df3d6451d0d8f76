"""Read and write run files: each topic's ranked shots."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from math import isnan
from operator import gt
from pathlib import Path

from shotdex.errors import UserError
from shotdex.inputs.text import decode, is_whole, read_bytes
from shotdex.inputs.trec import Qrels, RegularFile, field, field_lines, last_field

Ranking = Sequence[tuple[str, float]]  # shot id and score, best first
Run = Mapping[str, Ranking]  # by topic id

_LAYOUT = "'topic 0 shot rank score tag'"


def read_run(path: Path) -> dict[str, Ranking]:
    """A run as trec_eval text or any kind of TRECVID XML, ordered as NIST's scorer orders it."""
    data = read_bytes(path)
    try:
        file = RegularFile(data)
        return {topic: _regular_ranking(file, topic) for topic in file.blocks}
    except ValueError:
        scores = _scores(decode(data, path), path)
    return {topic: by_score(shots, shots.values()) for topic, shots in scores.items()}


def by_score(shots: Collection[str], scores: Collection[float]) -> Ranking:
    """Highest score first; among equal scores, the greatest shot id first."""
    if all(map(gt, scores, islice(scores, 1, None))):
        return list(zip(shots, scores, strict=True))
    ordered = sorted(zip(scores, shots, strict=True), reverse=True)
    return [(shot, score) for score, shot in ordered]


def run_text(run: Run, tag: str) -> str:
    """A run in trec_eval's format.

    The written scores count down to 1. Scorers ignore the rank field and break ties their own
    way, so only distinct scores keep the order, and make the text score as the XML does.
    """
    tag = field(tag)
    return "".join(
        f"{topic} 0 {shot} {rank} {len(shots) + 1 - rank} {tag}\n"
        for topic, shots in ranked_shots(run)
        for rank, shot in enumerate(shots, 1)
    )


def qrels_text(qrels: Qrels) -> str:
    """Qrels in trec_eval's four fields, or NIST's five if there is more than one stratum."""
    sampled = len({stratum for pool in qrels.values() for stratum, _ in pool.values()}) > 1
    return "".join(
        f"{field(topic)} 0 {shot} {f'{stratum} ' if sampled else ''}{relevance}\n"
        for topic in in_order(qrels)
        for shot, (stratum, relevance) in sorted(qrels[topic].items())
    )


def ranked_shots(run: Run) -> Iterator[tuple[str, list[str]]]:
    """Each topic in order, with its shots as a run file can hold them."""
    for topic in in_order(run):
        shots = [shot for shot, _ in run[topic]]
        if len(set(shots)) < len(shots):
            raise UserError(f"the run ranks a shot twice for topic {topic}")
        if " ".join(shots).split() != shots:
            raise UserError(f"a shot id in topic {topic} is empty or has a space")
        yield field(topic), shots


def in_order(topics: Collection[str]) -> list[str]:
    """Numbers by value, then names by alphabet."""
    return sorted(topics, key=lambda t: (0, int(t), t) if is_whole(t) else (1, 0, t))


def match_topics(topics: Collection[str], judged: Collection[str]) -> dict[str, str]:
    """The judgments' id for each of a run's topics, or its own if they lack it.

    NIST's XML numbers a topic 661 or 0661 where its qrels say 1661. One convention is chosen
    for the whole run: the one that matches most topics.
    """
    conventions = []
    for run_key, judged_key in (
        (str, str),
        (_plain, _plain),
        (_with_leading_one, _plain),
        (_plain, _with_leading_one),
    ):
        ids = {judged_key(topic): topic for topic in judged}
        matches = {topic: ids[key] for topic in topics if (key := run_key(topic)) in ids}
        renamed = {topic: matches.get(topic, topic) for topic in topics}
        if len(set(renamed.values())) == len(renamed):
            conventions.append((len(matches), renamed))
    return max(conventions, key=lambda convention: convention[0])[1]


def with_judged_ids(run: Run, judged: Collection[str]) -> dict[str, Ranking]:
    return {new: run[old] for old, new in match_topics(run, judged).items()}


def _plain(topic: str) -> str:
    return str(int(topic)) if is_whole(topic) else field(topic)


def _with_leading_one(topic: str) -> str:
    return f"1{int(topic):03}" if is_whole(topic) else topic


def _regular_ranking(file: RegularFile, topic: str) -> Ranking:
    shots: list[str] = []
    scores: list[float] = []
    for ids, _, values, tags in file.columns(topic):
        for tag in set(tags):
            last_field(tag, topic)
        shots += ids
        scores += map(float, values)
    if len(set(shots)) < len(shots) or isnan(sum(scores)):
        raise ValueError
    return by_score(shots, scores)


def _scores(text: str, path: Path) -> dict[str, dict[str, float]]:
    if text.lstrip().startswith("<"):
        from shotdex.evaluation.run_xml import xml_scores

        return xml_scores(text, path)
    scores: dict[str, dict[str, float]] = {}
    for _, fields in field_lines(text, path, _LAYOUT, _is_hit):
        scores.setdefault(fields[0], {})[fields[2]] = float(fields[4].replace(",", "."))
    return scores


def _is_hit(fields: list[str]) -> bool:
    number = r"(?i)[-+]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|inf)"
    return len(fields) == 6 and all(fields) and re.fullmatch(number, fields[4]) is not None
