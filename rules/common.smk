import shlex
import sys

from shotdex.errors import UserError
from shotdex.inputs.settings_file import read_settings_file
from shotdex.library import stages
from shotdex.location import workflow_folder
from shotdex.workflow.config import Config
from shotdex.workflow.control import Control
from shotdex.workflow.jobs import JobName, input_files
from shotdex.workflow.plan import PLAN_FILE, Plan, method_steps, paths, plan_workflow
from shotdex.workflow.resources import Resources as JobResources
from shotdex.workflow.targets import download_models

if not workflow.overwrite_configfiles:

    configfile: workflow_folder() / "config" / "config.yaml"


wildcard_constraints:
    store=r"(results/.+/)?artifacts",
    digest="[0-9a-f]{16}",
    key="[0-9a-z-]+",


def explained(function, *arguments):
    """A user's mistake ends the run with one line, not a traceback."""
    try:
        return function(*arguments)
    except (UserError, OSError) as error:
        sys.exit(f"shotdex: {error}")


def output_of(stage):
    path = f"{{store}}/{{stage,{stage.name}}}/{{digest}}/{{key}}{stage.suffix}"
    return path if stage.suffix else directory(path)


def recipe_inputs(wildcards):
    """A path names its content, so a file that exists is right whatever its age."""
    control.enter(wildcards.store)
    return ancient(input_files(JobName.of(wildcards)))


def script(name, pooled=False):
    """A pooled script keeps its threads busy itself, so BLAS must not add more within each."""
    path = shlex.quote(str(workflow_folder() / "scripts" / f"{name}.py"))
    return lambda wildcards: f"{'OPENBLAS_NUM_THREADS=1 ' * pooled}{PYTHON} {path}"


def export_on_cluster(wildcards):
    """Or hundreds of jobs would wait for the first that needs the model to export it."""
    return "export" if control.on_cluster else ""


def finished_runs(wildcards):
    return paths(plan.runs)


RESULTS = ["results/scores.tsv", "results/runs", "results/report.html"]
LOG = "{store}/logs/{stage}/{digest}/{key}.log"
COMMAND = "{params.script} {output:q} {threads} {params.more} >{log:q} 2>&1"

ENVIRONMENT = workflow_folder() / "envs" / "shotdex.yaml"
PYTHON = shlex.quote(sys.executable)
if "conda" in map(str, workflow.deployment_settings.deployment_method):
    from shotdex.workflow.environment import completed_environment

    ENVIRONMENT = completed_environment(ENVIRONMENT, Path(".snakemake", "shotdex"))
    PYTHON = '"$CONDA_PREFIX/bin/python"'

control = Control(workflow)
shell.prefix("{control.shell_prefix}")

for file in workflow.configfiles:  # Snakemake lets a repeated key pass
    explained(read_settings_file, file)
settings = explained(Config.check, config)
asks = JobResources(control, settings.pictures.device)
# Jobs on a cluster parse this file again; only the main process scans.
plan = Plan() if control.on_node else explained(plan_workflow, settings)
