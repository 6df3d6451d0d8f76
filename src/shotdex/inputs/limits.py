"""How much text is read. Each limit lies far above real use: see docs/reference/formats.md."""

from typing import NamedTuple

from shotdex.errors import UserError


class Limit(NamedTuple):
    megabytes: int
    kind: str

    def check(self, size: int, source: object) -> None:
        if size > self.megabytes * 10**6:
            raise UserError(f"{source} is past the limit of {self.megabytes:,} MB for {self.kind}")


SETTINGS = Limit(1, "settings")
SUBTITLES = Limit(20, "subtitles")
DESCRIPTION = Limit(50, "a video's description")
XML = Limit(100, "XML")
TABLE = Limit(250, "a table or list")
CORPUS = Limit(1000, "documents or transcripts")

QUERY_CHARACTERS = 10_000
LATEST_SECONDS = 10**7
XML_DEPTH = 100
SETTINGS_VALUES = 100_000
