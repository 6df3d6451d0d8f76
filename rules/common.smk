import sys

from shotdex.errors import UserError
from shotdex.workflow import jobs
from shotdex.workflow.config import Config
from shotdex.location import workflow_folder
from shotdex.workflow.plan import PLAN_FILE, Plan, method_steps, paths, plan_workflow
from shotdex.workflow.targets import download_models

if not workflow.overwrite_configfiles:

    configfile: workflow_folder() / "config" / "config.yaml"


wildcard_constraints:
    store=r"(results/.+/)?artifacts",
    digest="[0-9a-f]{16}",
    state="[0-9a-f]{16}",
    batch=r"\d+-[0-9a-f]+",


def explained(function, *arguments):
    """A user's mistake ends the run with one line, not a traceback."""
    try:
        return function(*arguments)
    except UserError as error:
        sys.exit(f"shotdex: {error}")


def recipe_inputs(stage):
    """A path names its content, so a file that exists is right whatever its age."""

    def files(wildcards):
        folder = f"{stage}/{wildcards.digest}"
        found = jobs.input_files(wildcards.store, folder, wildcards.get("batch", ""))
        return ancient(found)

    return files


def script(name):
    return lambda wildcards: jobs.script_command(name)


def up_to(threads):
    return min(threads, CORES)


def step_output(stage):
    key = "{batch}" if stage.scope == "batch" else "output"
    path = f"{{store}}/{stage.name}/{{digest}}/{key}{stage.suffix}"
    return path if stage.suffix else directory(path)


def step_log(stage):
    key = "{batch}" if stage.scope == "batch" else "output"
    return f"{{store}}/logs/{stage.name}/{{digest}}/{key}.log"


def finished_runs(wildcards):
    return paths(plan.runs)


def decode_threads(wildcards):
    return jobs.decode_threads(wildcards.store, f"decoded/{wildcards.digest}", CORES)


def decode_memory(wildcards, threads):
    return 400 + 200 * threads


RESULTS = ["results/scores.tsv", "results/runs", "results/report.html"]
CORES = jobs.local_cores(workflow.resource_settings.cores or 1)
if workflow.local_exec and "mem_mb" not in workflow.resource_settings.resources:
    workflow.register_resource("mem_mb", jobs.local_memory_mb())

settings = explained(Config.check, config)
# Jobs on a cluster parse this file again; only the main process scans.
plan = explained(plan_workflow, settings) if workflow.is_main_process else Plan()
