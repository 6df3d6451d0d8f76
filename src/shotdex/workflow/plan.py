"""Turn a configuration into the files that the rule `all` asks for."""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from shotdex.errors import UserError
from shotdex.library import recipes
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.library.update import add_and_scan, lock, use_parts
from shotdex.methods.steps import STEPS, Step
from shotdex.storage import write_json
from shotdex.workflow.config import Config
from shotdex.workflow.targets import Target, files_of
from shotdex.workflow.upkeep import note_sidecars, text_to_build, tidy

RESULTS = Path("results")
PLAN_FILE = RESULTS / "plan.json"

_OWN_VIDEOS = """To search your own videos:  shotdex index FOLDER && shotdex search "some words"
To run your own experiment: edit config/config.yaml, or pass --configfile FILE"""


@dataclass
class Plan:
    """`held` keeps the libraries locked until the run ends."""

    libraries: list[Target] = field(default_factory=list)
    runs: list[Target] = field(default_factory=list)
    held: list[object] = field(default_factory=list)
    closing_words: str = ""


def paths(targets: list[Target]) -> list[str]:
    """As rules name them, relative to the working folder."""
    here = Path.cwd()
    return [
        (library.folder.relative_to(here) / file).as_posix()
        for library, artifact in targets
        for file in files_of(library, artifact)
    ]


def method_steps(config: Config) -> list[Step]:
    """Import the methods and tasks of the configured runs, whose steps each need a rule."""
    if config.runs or (config.collections and not config.videos):
        from shotdex.experiments.sweeps import load_method, named_runs
        from shotdex.experiments.task import load_task

        for name, entry in (config.runs or named_runs()).items():
            load_task(load_method(name, entry).TASK)
    return list(STEPS.values())


def plan_workflow(config: Config) -> Plan:
    if config.videos:
        return _plan_library(config)
    if config.collections:
        return _plan_experiments(config)
    return Plan(closing_words="With neither `collections` nor `videos`, `all` builds nothing.")


def _plan_library(config: Config) -> Plan:
    library = Library(RESULTS / "library", create=True)
    held = lock(library)
    tidy(library)
    add_and_scan(library, config.videos)
    note_sidecars(library, config)
    artifacts = use_parts(library, config) + text_to_build(library, config)
    targets = [(library, artifact) for artifact in artifacts]
    return Plan(targets, [], [held], f"The library is ready. {_search_hint(library)}")


def _plan_experiments(config: Config) -> Plan:
    from shotdex.experiments.collection import Collection
    from shotdex.experiments.planning import plan_runs
    from shotdex.experiments.sweeps import expand_runs, named_runs
    from shotdex.inputs.archive_catalogue import read_archive_catalogue

    shared = config.model_dump(include=set(LibrarySettings.model_fields), exclude_unset=True)
    runs = expand_runs(config.runs or named_runs(), shared)
    if taken := {"library", "logs", "runs"} & config.collections.keys():
        raise UserError(f"a collection cannot be called {min(taken)}: results/ needs that name")
    data = Path(config.data).expanduser()
    collections = [Collection(name, c, data, RESULTS) for name, c in config.collections.items()]
    if config.text.catalogue:  # like every file of an experiment, it has to be there
        read_archive_catalogue(Path(config.text.catalogue))
    for collection in collections:
        note_sidecars(collection.library, config)
    planned = plan_runs(collections, runs, asked_for=bool(config.runs))

    plan = Plan(held=list(collections))
    for run in planned:
        for artifact in run.artifacts:
            artifact.declare(run.collection.library.store)
            plan.runs.append((run.collection.library, artifact))
    vectors = recipes.pictures(config).folder
    for collection in collections:
        # The sample is there to be tried out. Elsewhere, only what costs little on top of the runs.
        mine = [artifact for library, artifact in plan.runs if library is collection.library]
        collection.library.keep("experiments", mine)
        cheap = ["pictures"] if any(vectors in artifact.upstream() for artifact in mine) else []
        parts = use_parts(collection.library, config, None if collection.settings.sample else cheap)
        parts += text_to_build(collection.library, config) if collection.settings.sample else []
        plan.libraries += [(collection.library, artifact) for artifact in parts]

    # Its age tells Snakemake whether the tables and the report are out of date.
    entries = json.loads(json.dumps([run.entry for run in planned]))
    if not PLAN_FILE.exists() or json.loads(PLAN_FILE.read_text()) != entries:
        write_json(PLAN_FILE, entries)

    lines = [f"Results are in {RESULTS.absolute()}: report.html, scores.tsv and runs/."]
    lines += [_search_hint(c.library) for c in collections if c.settings.sample]
    plan.closing_words = "\n".join([*lines, _OWN_VIDEOS])
    return plan


def _search_hint(library: Library) -> str:
    folder = shlex.quote(str(library.folder.relative_to(Path.cwd())))
    return f'To try it:                  shotdex search --library {folder} "a bicycle"'
