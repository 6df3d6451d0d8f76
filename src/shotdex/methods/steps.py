"""`step`, which declares a stage of the workflow: the library's, a method's, or a user's own.

Calling a step computes nothing. It returns the `Artifact` that the workflow will build: arguments
that are artifacts become the rule's inputs, and the rest, which must be JSON values, its settings.
The function then gets a `Job`, an `Input` for each artifact, and the settings as they were.
"""

import inspect
import json
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from shotdex.errors import UserError
from shotdex.methods.sources import code_of
from shotdex.store.artifacts import CODE, STAGES, Artifact, Scope, Stage

# The stage whose output depends on which videos a split has.
ITEMS = "items"


def step(
    suffix: str = ".json",
    scope: Scope = "single",
    version: int | None = None,
    name: str | None = None,
    **traits: Any,
) -> Callable[[Callable[..., Any]], Stage]:
    """Make a function a step. What it returns is stored as `suffix`: .json, .npy or .npz.

    With the `scope` "batch" it runs for each batch of videos, so new videos redo no old work, and
    with "library" once for each state of the library. `name` is its artifacts' name, and `axes`
    says what each dimension of its arrays counts.

    Editing the source that a method's step imports runs it again. The library's costly stages go
    by their `version` alone, which must be raised when their output changes. They also declare:

    `only`, their names for `--only`, and `plan(settings)`, which gives the artifact;
    `weight`, the cost of a second of footage, and `seconds(library, artifact)` if not of a batch;
    `merge(library, artifact, live, output)`, unless it is a matrix with a row for each keyframe;
    `salvage(library, output)`, which may rewrite a damaged output from what else is stored;
    `reads_videos`, if it opens a batch's files, and `pins_model`, if it names a model to download.

    A user's step has no written rule, so it gives `threads` and `mem_mb` here. One that is `light`
    takes seconds, and on a cluster stays on the submitting host.
    """
    if not re.fullmatch(r"(\.\w+)?", str(suffix)) or scope not in ("batch", "library", "single"):
        raise UserError('write @step(".json"), ".npy", ".npz" or ""; a scope is batch or single')

    def declare(function: Callable[..., Any]) -> Stage:
        module, signature = sys.modules[function.__module__], inspect.signature(function)

        def check(artifact: Artifact) -> Artifact:
            _check_arguments(artifact, signature)
            if version and module.__name__.startswith("shotdex."):
                return artifact
            _check_inputs(artifact)
            return replace(artifact, settings={**artifact.settings, CODE: code_of(module)})

        called = name or f"{module.__name__}_{function.__name__}"
        STAGES[called] = Stage(called, version, scope, suffix, function, check, **traits)
        return STAGES[called]

    return declare


def _check_arguments(artifact: Artifact, signature: inspect.Signature) -> None:
    """Now, and not when the job's turn comes, hours later."""
    try:
        signature.bind(None, **artifact.inputs, **artifact.settings)
        json.dumps(artifact.settings)
    except TypeError as error:
        raise UserError(f"step {artifact.stage.name}: {error}") from None


def _check_inputs(artifact: Artifact) -> None:
    """One file that is made from many would not notice new videos, unless it lists them."""
    scopes = {source.stage.scope for source in artifact.inputs.values()}
    if artifact.stage.scope == "single" and scopes - {"single"}:
        names = {source.stage.name for source in artifact.upstream().values()}
        if ITEMS not in names:
            raise UserError(f"step {artifact.stage.name} reads the library, so give it a part too")
