"""Match a file or a library video against the index. `CopyDetector` runs this in a worker."""

from functools import cache, lru_cache
from pathlib import Path

from shotdex.copies.ends import fitted
from shotdex.copies.findings import Findings
from shotdex.copies.index import FingerprintIndex
from shotdex.copies.matching import Matcher
from shotdex.copies.query import FileQuery, Query, StoredQuery
from shotdex.copies.reference import Reference
from shotdex.copies.spans import Span, whole_file
from shotdex.library.identity import content_id
from shotdex.library.library import Library
from shotdex.media.probe import probe

Address = tuple[Path, str, Path, str]
"""A library, the name and the folder of its index, and what tells one opening from a later one."""


class Finder:
    """Videos are known by their ids."""

    def __init__(self, library: Library, name: str, folder: Path) -> None:
        self._library, self.index = library, FingerprintIndex(folder)
        self._fingerprints = library.artifact(name).inputs["fingerprints"]
        self._numbers = {tally.video: n for n, tally in enumerate(self.index.tallies)}
        self._reference = cache(lambda number: self.reference(self.index.tallies[number].video))

    def shared_with_file(self, path: Path) -> dict[str, list[Span]]:
        info, content = probe(path), content_id(path)
        same = [content] if content in self._numbers else []
        shared = self._shared(FileQuery(path, info), same)
        return shared | {video: [whole_file(info.duration)] for video in same}

    def shared_with_others(self, video: str, reads_file: bool) -> Findings:
        query = StoredQuery(self.reference(video), reads_file)
        return Findings(self._shared(query, [video]), query.unsure)

    def reference(self, video: str) -> Reference:
        decoded, fingerprints = (
            [self._library.path(artifact, batch) for batch in self.index.batches[video]]
            for artifact in (self._fingerprints.inputs["decoded"], self._fingerprints)
        )
        return Reference(self._library.catalogue, video, decoded, fingerprints)

    def _shared(self, query: Query, ignored: list[str]) -> dict[str, list[Span]]:
        matcher = Matcher(query, self.index, self._reference, [self._numbers[v] for v in ignored])
        return {
            self.index.tallies[number].video: [
                fitted(span, query.info, self._reference(number).info) for span in spans
            ]
            for number, spans in matcher.match().items()
            if spans
        }


def shared_with_file(address: Address, path: Path) -> dict[str, list[Span]]:
    return _finder_at(address).shared_with_file(path)


def shared_with_others(address: Address, video: str, reads_file: bool) -> Findings:
    return _finder_at(address).shared_with_others(video, reads_file)


@lru_cache(1)
def _finder_at(address: Address) -> Finder:
    library, name, folder, _ = address
    return Finder(Library(library), name, folder)
