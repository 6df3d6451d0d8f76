"""Clear away what is damaged or was left unfinished, so that the workflow makes it again."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from shotdex.library.artifacts import RECIPE, read_recipe
from shotdex.library.catalogue import is_batch_id
from shotdex.library.library import Library
from shotdex.library.salvage import salvage_batch
from shotdex.library.seals import is_intact, output_of, seal
from shotdex.library.stages import DECODED, READING_FILES, SPEECH
from shotdex.library.store import (
    artifact_folders,
    discard,
    discard_dependents,
    key_of,
    name_of,
    outputs_in,
)
from shotdex.storage import is_scratch, remove

# Each run writes these again.
_NOTES = ("artifacts/in-use.json",)

# For a stage's name, a function that may rewrite a damaged output from what else is stored.
Salvagers = Mapping[str, Callable[[Library, Path], bool]]


def repair(
    library: Library, thorough: bool = False, salvagers: Salvagers | None = None
) -> list[Path]:
    """For a locked library. Returns the files that were damaged."""
    store = library.store
    notes = [path for name in _NOTES if _is_broken(path := library.folder / name)]
    recipes, outputs = [], []
    for folder in artifact_folders(store):
        entries = list(folder.iterdir())
        for unfinished in filter(is_scratch, entries):
            remove(unfinished)
        if folder / RECIPE in entries and read_recipe(store, name_of(folder)) is None:
            recipes.append(folder / RECIPE)
        sealed = set(filter(None, map(output_of, (e for e in entries if not is_scratch(e)))))
        outputs += [output for output in sorted(sealed) if not is_intact(output, thorough)]
        for output in set(outputs_in(folder)) - sealed:  # its job ended just before sealing it
            seal(output, _perhaps_unreached(library, output))

    for path in notes:
        remove(path)
    salvage = {DECODED.name: salvage_batch, **(salvagers or {})}
    lost = [p for p in outputs if not (s := salvage.get(p.parts[-3])) or not s(library, p)]
    # First, or an interruption would leave them behind. Transcripts hold whatever their model.
    discard_dependents(store, lost, spared=SPEECH)
    for output in lost:  # before its seal, without which it would pass for whole
        remove(output)
    discard(lost)
    for recipe in recipes:
        # Planning writes the recipe again, and then finds a batch's files by their names.
        discard(path for path in outputs_in(recipe.parent) if not is_batch_id(key_of(path)))
    scratch = (p for folder in (library.folder, store, *store.glob("*/")) for p in folder.iterdir())
    for path in (*recipes, *filter(is_scratch, scratch)):
        remove(path)
    return [*notes, *recipes, *outputs]


def _perhaps_unreached(library: Library, output: Path) -> set[str]:
    """Only its job knew which files it did without."""
    reads_files = output.parts[-3] in {stage.name for stage in READING_FILES}
    return library.batches.get(key_of(output), set()) if reads_files else set()


def _is_broken(path: Path) -> bool:
    try:
        return path.exists() and not isinstance(json.loads(path.read_bytes()), dict)
    except ValueError:
        return True
