"""`shotdex transcript`: what is said and written in the library's videos, as rows or subtitles."""

import argparse
import sys
from pathlib import Path

from shotdex.cli.options import add_shared
from shotdex.cli.output import print_rows
from shotdex.cli.where import files_where
from shotdex.errors import UserError
from shotdex.inputs.transcripts import Cue, write_subtitles
from shotdex.library.identity import content_id
from shotdex.library.library import Library
from shotdex.methods.names import FileNames
from shotdex.terminal import note
from shotdex.text.passages import SOURCES, SPEECH, SUBTITLES, Passage, read_passages
from shotdex.text.stages import join_passages

_COLUMNS = ("video", "start", "end", "source", "track", "text")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="by default, every video")
    parser.add_argument("--source", choices=SOURCES, help="only this kind of text")
    parser.add_argument("--track", metavar="NAME", help="only these subtitles, such as en")
    parser.add_argument("--format", choices=("table", "json", "csv", "srt", "vtt"), default="table")
    add_shared(parser, "--where", "--library")


def run(args: argparse.Namespace) -> None:
    library = Library(args.library)
    _, table = library.require(join_passages, "speech")
    videos = {str(path): video for path, video in library.catalogue.videos_by_path().items()}
    among = files_where(library, args.where)
    found = {
        path: [
            passage
            for passage in read_passages(table, videos[path])
            if args.source in (None, passage.source) and args.track in (None, passage.track)
        ]
        for path in _chosen(library, videos, args.files)
        if among is None or Path(path) in among
    }
    if args.format in ("srt", "vtt"):
        if len(found) != 1:
            raise UserError(f"name the one file to export as {args.format.upper()}")
        [(path, passages)] = found.items()
        cues = _one_track(path, passages, args.source)
        sys.stdout.buffer.write(write_subtitles(cues, args.format).encode())
    else:
        rows = [p._asdict() | {"video": path} for path, passages in found.items() for p in passages]
        print_rows(rows, _COLUMNS, args.format)


def _chosen(library: Library, videos: dict[str, str], files: list[str]) -> list[str]:
    """A file is known by its content, or else by its name."""
    chosen, by_video = [], library.catalogue.paths_by_video(videos.values())
    listed = sorted(path for paths in by_video.values() for path in paths)
    for file in files:
        if str(Path(file).absolute()) in videos:
            path: str | None = str(Path(file).absolute())
        elif Path(file).is_file():
            path = next(map(str, library.catalogue.paths(content_id(Path(file)))), None)
        else:
            path = FileNames(listed).find(file)
        if path is None:
            raise UserError(f"{file} is not in the library: add it with `shotdex index`")
        chosen.append(path)
    return chosen or listed


def _one_track(path: str, passages: list[Passage], source: str | None) -> list[Cue]:
    timed = [
        p for p in passages if p.start is not None and (source or p.source in (SPEECH, SUBTITLES))
    ]
    tracks = list(dict.fromkeys((passage.source, passage.track) for passage in timed))
    if not tracks:
        note(f"The library has no such timed text for {path}.")
    elif len(tracks) > 1:
        names = ", ".join(track or kind for kind, track in tracks)
        note(f"This is the first of the tracks {names}; --track or --source picks another.")
    return [Cue(p.text, p.start, p.end) for p in timed if (p.source, p.track) == tracks[0]]
