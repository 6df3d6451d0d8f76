"""`shotdex search`: rank the library's shots by words, by example, or both."""

import argparse
from dataclasses import replace
from pathlib import Path

from shotdex.cli.named_run import add_method_option, named_run
from shotdex.cli.options import add_library_option, positive_integer
from shotdex.cli.output import add_format_option, note, print_rows
from shotdex.errors import UserError
from shotdex.inputs.topics import Example, Topic, read_topics
from shotdex.library.library import Library
from shotdex.search.queries import topics_as_json
from shotdex.search.searcher import Hit, Searcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORDS", help="what the shot shows")
    parser.add_argument(
        "--like", action="append", default=[], type=Path, metavar="FILE", help="a picture or clip"
    )
    parser.add_argument("--topics", type=Path, metavar="FILE", help="`id text` lines or NIST's XML")
    parser.add_argument("--top", type=positive_integer, default=10, metavar="N")
    parser.add_argument(
        "--keep-repeats", action="store_true", help="do not move near-identical hits down"
    )
    add_method_option(parser)
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    topics = _topics(args)
    library = Library(args.library)
    if args.method:
        hits = _by_method(library, args.method, topics, args.top)
    else:
        searcher = Searcher(library)
        if not searcher.is_current:
            note("The search index lags behind the library: `shotdex index` brings it up to date.")
        hits = searcher.search(topics, args.top, variety=not args.keep_repeats)
    columns = list(Hit._fields)
    if args.format == "table" and not args.topics:
        columns.remove("query")
    print_rows([hit._asdict() for hit in hits], columns, args.format)


def _by_method(library: Library, name: str, topics: list[Topic], top: int) -> list[Hit]:
    with named_run(library, name, "search").answer(topics_as_json(topics)) as (answer, part):
        rankings = answer.load()
    hits = []
    for topic, ranking in rankings.items():
        for shot, score in ranking[:top]:
            item = part.items[part.numbers[shot]]
            path = str(library.catalogue.paths(item.video)[0])
            hits.append(Hit(topic, path, item.start, item.end, score, None, shot))
    return hits


def _topics(args: argparse.Namespace) -> list[Topic]:
    examples = tuple(Example(path.absolute()) for path in args.like)
    if not args.topics:
        if not examples and not "".join(args.words).strip():
            raise UserError("give words to search for, an example with --like, or --topics")
        return [Topic("1", " ".join(args.words), examples)]
    if args.words:
        raise UserError("give either words or --topics, not both")
    return [replace(t, examples=t.examples + examples) for t in read_topics(args.topics)]
