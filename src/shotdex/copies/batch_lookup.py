"""Look many files up on several cores: a list of queries, or each of the library's own videos."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from shotdex.copies.detector import Copy, CopyDetector, whole_file
from shotdex.copies.evidence import THRESHOLD
from shotdex.copies.findings import Findings
from shotdex.copies.spans import Span, settled
from shotdex.errors import MediaError
from shotdex.library.identity import unchanged_path
from shotdex.library.library import Library
from shotdex.library.scan import Report
from shotdex.workers import Pool, in_threads

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def copies_of_files(
    detector: CopyDetector,
    paths: Sequence[Path],
    threshold: float = THRESHOLD,
    cores: int = 1,
    report: Report = lambda done, total: None,
) -> tuple[list[Copy], list[str]]:
    """The copies in all the files, and a line for each file that could not be read."""
    results = list(_spread(partial(_find, threshold), detector, paths, cores, report))
    problems = [problem for _, problem in results if problem]
    return [copy for copies, _ in results for copy in copies], problems


def copies_within(
    detector: CopyDetector,
    threshold: float = THRESHOLD,
    cores: int = 1,
    report: Report = lambda done, total: None,
) -> list[Copy]:
    """One row for each span of each pair of paths; the shorter file is the `query`."""
    catalogue = detector.catalogue
    infos = catalogue.infos()
    paths = {video: found for video in detector.videos if (found := catalogue.paths(video))}

    # An inset or a crop is easier to find from one side, so both sides' findings are pooled.
    pairs: dict[tuple[str, str], list[Span]] = defaultdict(list)
    findings = _findings(detector, list(paths), cores, report)
    for video in paths:
        for other in filter(paths.__contains__, shared := findings[video].shared):
            if (infos[video].duration, paths[video]) < (infos[other].duration, paths[other]):
                pairs[video, other] += shared[other]
            else:
                pairs[other, video] += [span.flipped() for span in shared[other]]

    copies = [
        Copy.of(first, second, span)
        for (video, other), spans in pairs.items()
        for span in settled(spans)
        if span.score >= threshold
        for first, second in itertools.product(paths[video], paths[other])
    ]
    copies += [
        Copy.of(first, second, whole_file(infos[video]))
        for video in paths
        for first, second in itertools.combinations(paths[video], 2)
    ]
    return sorted(copies, key=lambda copy: (copy.query, copy.video, copy.query_start))


def _findings(
    detector: CopyDetector, videos: list[str], cores: int, report: Report
) -> dict[str, Findings]:
    """Look up the videos that have not had their turn, or whose missing file is back."""
    kept = detector.kept_findings()
    findings, files_of = kept.load(), detector.catalogue.files_of
    due = [
        video
        for video in videos
        if video not in findings or (findings[video].unsure and unchanged_path(files_of(video)))
    ]
    for video, found in zip(due, _spread(_look_up, detector, due, cores, report), strict=True):
        kept.save(video, found)
        findings[video] = found
    return findings


def _spread(
    work: Callable[[CopyDetector, _Item], _Result],
    detector: CopyDetector,
    items: Sequence[_Item],
    cores: int,
    report: Report,
) -> Iterator[_Result]:
    """Do the work for each item in order, in as many processes as are of use."""
    if (workers := min(cores, len(items))) > 1:
        results = in_threads(
            partial(Pool(), _in_worker, work, detector.library.folder), items, workers
        )
    else:
        results = map(partial(work, detector), items)
    for done, result in enumerate(results, 1):
        report(done, len(items))
        yield result


def _in_worker(
    work: Callable[[CopyDetector, _Item], _Result], library: Path, item: _Item
) -> _Result:
    return work(_detector_of(library), item)


@cache
def _detector_of(library: Path) -> CopyDetector:
    return CopyDetector(Library(library))


def _find(threshold: float, detector: CopyDetector, path: Path) -> tuple[list[Copy], str]:
    try:
        return detector.find(path, threshold), ""
    except MediaError as error:
        return [], f"{path}: {error}"


def _look_up(detector: CopyDetector, video: str) -> Findings:
    with suppress(MediaError):  # `status` lists such a file, with the reason
        return detector.shared_with_others(video)
    return Findings({})
