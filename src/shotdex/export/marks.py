"""What users judged, as the files that `tags` and experiments read."""

from typing import Literal, TextIO

from shotdex.errors import UserError
from shotdex.export.spreadsheet import write_csv
from shotdex.library.library import Library
from shotdex.library.marks import Marks

MarksFile = Literal["labels", "judgments", "topics"]

_RELEVANCE = {"positive": 1, "negative": 0, "skip": -1}


def write_marks(library: Library, kind: MarksFile, file: TextIO, name: str | None = None) -> None:
    """Each mark goes under its video's path of today. `name` picks one topic or concept."""
    catalogue, located = library.catalogue, []
    for mark in Marks(library).judgments(name):
        # A sound file has no shots to label or to rank.
        if (paths := catalogue.paths(mark.video)) and catalogue.info(mark.video).kind != "audio":
            span = (mark.start, mark.end) if mark.end else ("", "")
            located.append((mark, (str(paths[0]), *span)))
    if not located:
        raise UserError("nothing has been judged yet: use Judge on the page of `shotdex serve`")
    if kind == "labels":
        labels = ((*where, mark.name, mark.verdict) for mark, where in located)
        write_csv(file, ("file", "start", "end", "concept", "judgment"), labels)
    elif kind == "judgments":
        judgments = ((mark.topic, *where, _RELEVANCE[mark.verdict]) for mark, where in located)
        write_csv(file, ("topic", "file", "start", "end", "relevance"), judgments)
    else:
        file.writelines(dict.fromkeys(f"{mark.topic} {mark.name}\n" for mark, _ in located))
