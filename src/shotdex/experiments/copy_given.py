"""Copy queries that a collection supplies, with a table of what they copy."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from shotdex.copies.method import list_copy_queries, query_files
from shotdex.errors import MediaError, UserError
from shotdex.evaluation.copy_scores import Query, Source
from shotdex.experiments.collection import Collection
from shotdex.experiments.copy_generation import QUERIES_PER_JOB
from shotdex.inputs.copies import read_copy_truth
from shotdex.library.walk import walk
from shotdex.media.formats import has_media_name
from shotdex.methods.given import file_reference, given
from shotdex.methods.names import FileNames
from shotdex.methods.part import whole_file_ids
from shotdex.methods.steps import step
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job

_UNNAMED_TRANSFORMATION = "given"


def given_queries(
    collection: Collection, folder: Path, table: Path, references: Mapping[str, str]
) -> tuple[Artifact, Artifact]:
    """The queries and their truth. `references` has the name of each reference video, by its id."""
    found = sorted(filter(has_media_name, walk([folder]))) if folder.is_dir() else []
    if not found:
        raise UserError(f"collection {collection.name}: {folder} is not a folder with media files")
    if inside := {record.path for record in collection.library.catalogue.files()} & set(found):
        raise UserError(f"{min(inside)} is both a query and a file of the collection; move it out")
    paths = {path.relative_to(folder).as_posix(): path for path in found}
    ids = whole_file_ids(list(paths))
    if len(set(ids.values())) < len(ids):
        raise UserError(f"two queries in {folder} would have one id; rename them")

    files = [(ids[name], file_reference(path)) for name, path in paths.items()]
    groups = {
        f"group{first}": given(dict(files[first : first + QUERIES_PER_JOB]))
        for first in range(0, len(files), QUERIES_PER_JOB)
    }
    queries = list_copy_queries(**groups)
    truth = given(_truth(collection, table, ids, references))
    return queries, time_copy_queries(queries=queries, truth=truth)


@step(".json", name="given_copy_truth")
def time_copy_queries(job: Job, queries: Input, truth: Input) -> list[Query]:
    from shotdex.media.probe import probe

    timed, paths = [], query_files(queries)
    for query in map(Query._make, truth.load()):
        try:
            timed.append(query._replace(seconds=probe(paths[query.id]).duration))
        except MediaError as error:
            raise MediaError(f"query {paths[query.id]}: {error}") from None
    return timed


def _truth(
    collection: Collection, table: Path, ids: Mapping[str, str], references: Mapping[str, str]
) -> list[Query]:
    names, by_id = FileNames(ids), {query: name for name, query in ids.items()}
    transformations: dict[str, str | None] = {}
    sources = defaultdict(set)
    for row in read_copy_truth(table):
        name = by_id.get(row.query) or names.find(row.query, row.where)
        if name is None:
            raise UserError(f"{row.where}: there is no query file {row.query!r}")
        if transformations.setdefault(name, row.transformation) != row.transformation:
            raise UserError(f"{row.where}: query {row.query} has another transformation above")
        if row.file:
            video = collection.files.get(collection.names.require(row.file, row.where), "")
            if video not in references:
                raise UserError(f"{row.where}: {row.file} is no readable file of the test part")
            if row.start >= (seconds := collection.library.catalogue.info(video).duration):
                raise UserError(f"{row.where}: {row.file} lasts only {seconds:.1f} s")
            sources[name].add(Source(references[video], row.start, row.end))
    if any(transformations.values()) and (unlisted := ids.keys() - transformations.keys()):
        raise UserError(
            f"{table} gives no transformation for {min(unlisted)}; "
            "list it with an empty file if it holds no copy"
        )
    return [
        Query(query, transformations.get(name) or _UNNAMED_TRANSFORMATION, 0, sorted(sources[name]))
        for name, query in ids.items()
    ]
