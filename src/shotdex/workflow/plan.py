"""Turn a configuration into the files that the rule `all` asks for."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.methods.stages import picture_vectors
from shotdex.search.stages import with_kept_model
from shotdex.stages import PARTS
from shotdex.storage import digest, write_json
from shotdex.store.artifacts import STAGES, Stage
from shotdex.upkeep import add_and_scan, lock, note_sidecars, use_parts
from shotdex.workflow.config import Config
from shotdex.workflow.jobs import LIBRARIES
from shotdex.workflow.targets import Target, files_of

if TYPE_CHECKING:
    from shotdex.experiments.planning import PlannedRun

RESULTS = Path("results")
RUN_FILES = RESULTS / "runs"
_SECOND_FORMAT = {"subjects": ".assigned.txt", "copies": ".scores"}

_OWN_VIDEOS = """To search your own videos:  shotdex index FOLDER && shotdex search "some words"
To run your own experiment: edit config/config.yaml, or pass --configfile FILE"""


@dataclass
class Plan:
    """`held` keeps the libraries locked until the run ends. `file` lists the runs for the scripts.

    `tested` has the runs on a test split, by the place of their run files.
    """

    libraries: list[Target] = field(default_factory=list)
    runs: list[Target] = field(default_factory=list)
    tested: dict[str, "PlannedRun"] = field(default_factory=dict)
    file: Path = RESULTS / "plan.json"
    held: list[object] = field(default_factory=list)
    closing_words: str = ""

    @property
    def run_files(self) -> list[str]:
        files: dict[str, None] = {}
        for place, run in self.tested.items():
            suffixes = (".txt", _SECOND_FORMAT.get(run.entry["task"], ".xml"), ".json")
            files |= dict.fromkeys(f"{RUN_FILES}/{place}{suffix}" for suffix in suffixes)
            files[f"{RUN_FILES}/{place.rpartition('/')[0]}/all.truth"] = None
        return list(files)

    def evaluation(self, wildcards: Any) -> list[str]:
        """The scores of the run that a run file is for, or of the first run for a truth file."""
        place = f"{wildcards.collection}/{wildcards.task}/{wildcards.get('run', '')}"
        run = self.tested.get(place) or next(
            (run for known, run in self.tested.items() if known.rpartition("/")[0] + "/" == place),
            None,
        )
        if run is None:
            raise UserError(f"the configuration has no run {place}")
        return paths([(run.collection.library, run.artifacts[0])])

    def is_published(self, wildcards: Any) -> bool:
        """Whether a run's files were written for its present entry in the plan."""
        place = f"{wildcards.collection}/{wildcards.task}/{wildcards.run}"
        with suppress(OSError, ValueError, KeyError):
            provenance = json.loads((RUN_FILES / f"{place}.json").read_bytes())
            return provenance["plan"] == digest(json.loads(json.dumps(self.tested[place].entry)))
        return False


def paths(targets: list[Target]) -> list[str]:
    """As rules name them, relative to the working folder."""
    return [
        f"{_relative(library)}/{file}" for library, a in targets for file in files_of(library, a)
    ]


def own_steps(config: Config) -> list[Stage]:
    """Import the users' own method files, whose steps have no written rules."""
    from shotdex.methods.loading import load_module

    for entry in (config.runs or {}).values():
        if entry.method and entry.method.endswith(".py"):
            load_module(entry.method)
    declared = STAGES.values()
    return [s for s in declared if s.function and not s.function.__module__.startswith("shotdex.")]


def plan_workflow(config: Config, drafts: Path | None = None) -> Plan:
    """Given a temporary folder for `drafts`, it writes nowhere else."""
    if config.videos:
        return _plan_library(config, bool(drafts))
    if config.collections:
        return _plan_experiments(config, drafts)
    return Plan(closing_words="With neither `collections` nor `videos`, `all` builds nothing.")


def _plan_library(config: Config, draft: bool) -> Plan:
    library = _known(Library(RESULTS / "library", create=True, draft=draft))
    held = lock(library)
    config = with_kept_model(library, config)
    add_and_scan(library, config.videos)
    note_sidecars(library, config)
    targets = [(library, artifact) for artifact in use_parts(library, config)]
    return Plan(
        targets, held=[held], closing_words=f"The library is ready. {_search_hint(library)}"
    )


def _plan_experiments(config: Config, drafts: Path | None) -> Plan:
    from shotdex.experiments.collection import Collection
    from shotdex.experiments.planning import plan_runs
    from shotdex.experiments.sweeps import expand_runs, named_runs
    from shotdex.inputs.archive_catalogue import read_archive_catalogue

    shared = config.model_dump(include=set(LibrarySettings.model_fields), exclude_unset=True)
    runs = expand_runs(config.runs or named_runs(), shared)
    if taken := {"library", "logs", "runs"} & config.collections.keys():
        raise UserError(f"a collection cannot be called {min(taken)}: results/ needs that name")
    if config.text.catalogue:  # like every file of an experiment, it has to be there
        read_archive_catalogue(Path(config.text.catalogue))
    data = Path(config.data).expanduser()
    collections = [Collection(n, c, data, RESULTS, drafts) for n, c in config.collections.items()]
    for collection in collections:
        note_sidecars(_known(collection.library), config)
    planned = plan_runs(collections, runs, asked_for=bool(config.runs))

    plan = Plan(held=list(collections))
    plan.runs = [(run.collection.library, a) for run in planned for a in run.artifacts]
    plan.tested = {run.place: run for run in planned if run.entry["part"] == "test"}
    for library, artifact in plan.runs:
        library.declare(artifact)
    vectors = picture_vectors(config).folder
    for collection in collections:
        # The sample is there to be tried out. Elsewhere, only what costs little on top of the runs.
        mine = [artifact for library, artifact in plan.runs if library is collection.library]
        collection.library.keep("experiments", mine)
        cheap = ["pictures"] if any(vectors in artifact.upstream() for artifact in mine) else []
        parts = use_parts(
            collection.library, config, PARTS if collection.settings.sample else cheap
        )
        plan.libraries += [(collection.library, artifact) for artifact in parts]

    # Its age tells Snakemake whether the tables and the report are out of date.
    entries = json.loads(json.dumps([run.entry for run in planned]))
    if not plan.file.exists() or json.loads(plan.file.read_text()) != entries:
        if drafts:
            plan.file = drafts / plan.file.name
        write_json(plan.file, entries)

    lines = [f"Results are in {RESULTS.absolute()}: report.html, scores.tsv and runs/."]
    lines += [_search_hint(c.library) for c in collections if c.settings.sample]
    plan.closing_words = "\n".join([*lines, _OWN_VIDEOS])
    return plan


def _known(library: Library) -> Library:
    LIBRARIES[f"{_relative(library)}/{library.store.name}"] = library
    return library


def _relative(library: Library) -> str:
    return library.folder.relative_to(Path.cwd()).as_posix()


def _search_hint(library: Library) -> str:
    folder = shlex.quote(_relative(library))
    return f'To try it:                  shotdex search --library {folder} "a bicycle"'
