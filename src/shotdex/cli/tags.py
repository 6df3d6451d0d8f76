"""`shotdex tags`: rank the library's shots for each concept, or list each shot's concepts."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from shotdex.cli.named_run import add_method_option, named_run
from shotdex.cli.options import add_library_option, positive_integer
from shotdex.cli.output import add_format_option, note, print_rows
from shotdex.cli.progress import StatusLine
from shotdex.errors import UserError
from shotdex.inputs.labels import Label, read_labels
from shotdex.inputs.names import Name, read_names
from shotdex.inputs.ontology import read_ontology
from shotdex.library.library import Library
from shotdex.methods.names import FileNames
from shotdex.methods.part import Part
from shotdex.tags.fusion import Switches
from shotdex.tags.labelling import labelled_concepts
from shotdex.tags.results import Tag, Tags
from shotdex.tags.tagger import Tagger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("only", nargs="*", metavar="FILE", help="only these files, folders or shot ids")
    add("--concepts", type=Path, metavar="FILE", help="a name a line (default: a general list)")
    add("--concept", action="append", default=[], metavar="NAME", help="one more concept")
    add("--labels", type=Path, metavar="FILE", help="a table of files and their concepts")
    add("--train", type=Path, metavar="DIR", help="labelled files that are not in the library")
    add("--ontology", type=Path, metavar="FILE", help="`A implies B` and `A excludes B` lines")
    amount = parser.add_mutually_exclusive_group().add_argument
    amount("--top", type=positive_integer, metavar="N", help="the best N shots for each concept")
    amount("--per-shot", type=positive_integer, metavar="N", help="the best N for each shot")
    add("--all", action="store_true", help="also list what is not assigned")
    add("--without", action="append", default=[], choices=Switches._fields, help="switch off")
    add_method_option(parser)
    add_library_option(parser)
    add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    if args.train and not args.labels:
        raise UserError("--train needs --labels, a table of its files and their concepts")
    labels = read_labels(args.labels) if args.labels else []
    concepts = _concepts(args) or labelled_concepts(labels)
    if labels and not concepts:
        raise UserError(f"{args.labels} has no positive label")
    tagger = Tagger(Library(args.library))
    if not tagger.is_current:
        note("The index lags behind the library: `shotdex index` brings it up to date.")
    chosen = _chosen(tagger.shots, args.only)
    tags = _tags(tagger, concepts, labels, args)
    for message in tags.notes:
        note(message)

    by_shot = args.per_shot or not (concepts or args.top)
    rows = list((_by_shot if by_shot else _by_concept)(tags, chosen, args))
    if not rows:
        note("Nothing is assigned; --top N or --all lists the nearest candidates.")
    print_rows([tag._asdict() for tag in rows], Tag._fields, args.format)


def _tags(
    tagger: Tagger, concepts: list[Name], labels: list[Label], args: argparse.Namespace
) -> Tags:
    ontology = read_ontology(args.ontology) if args.ontology else None
    switches = Switches()
    if args.method:
        from shotdex.tags.by_method import tag_by_method
        from shotdex.tags.default import Parameters

        method = named_run(tagger.library, args.method, "tags")
        if not isinstance(method.parameters, Parameters):
            return tag_by_method(method, tagger.shots, concepts, labels, args.train, ontology)
        switches = method.parameters.switches
    switches = switches._replace(**dict.fromkeys(args.without, False))

    def progress(done: int, total: int) -> None:
        line.show(f"Reading training file {done} of {total}")

    with closing(StatusLine()) as line:
        return tagger.tag(concepts, labels, args.train, ontology, switches, progress)


def _concepts(args: argparse.Namespace) -> list[Name]:
    if not all(name.strip() for name in args.concept):
        raise UserError("--concept needs a name")
    listed = read_names(args.concepts) if args.concepts else []
    known = {concept.name.casefold() for concept in listed}
    return listed + [Name(n) for n in dict.fromkeys(args.concept) if n.casefold() not in known]


def _chosen(shots: Part, written: list[str]) -> dict[str, set[str]]:
    """The ids of the shots to list under each path."""
    names, wanted = FileNames(shots.files if written else ()), set(written) & shots.numbers.keys()
    paths = set() if written else set(shots.files)
    for word in set(written) - wanted:
        whole = Path(word).absolute()
        found = [path for path in shots.files if Path(path).is_relative_to(whole)]
        if not (found := found or list(filter(None, [names.find(word)]))):
            raise UserError(f"the library has no file or shot {word!r}; `shotdex index` adds files")
        paths.update(found)
    ids = {path: {shots.items[n].id for n in items} for path, items in shots.files.items()}
    return {path: inside if path in paths else inside & wanted for path, inside in ids.items()}


def _by_concept(tags: Tags, chosen: dict[str, set[str]], args: argparse.Namespace) -> Iterator[Tag]:
    for concept in tags.concepts:
        ranking = tags.ranking(concept.name, assigned_only=not (args.all or args.top))
        yield from islice((tag for tag in ranking if tag.shot in chosen[tag.video]), args.top)


def _by_shot(tags: Tags, chosen: dict[str, set[str]], args: argparse.Namespace) -> Iterator[Tag]:
    for path, items in tags.shots.files.items():
        for item in items:
            if (shot := tags.shots.items[item].id) in chosen[path]:
                count = args.per_shot or (len(tags.concepts) if args.all else None)
                yield from (tag._replace(video=path) for tag in tags.top_concepts(shot, count))
