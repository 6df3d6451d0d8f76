"""A collection as the planner sees it: a scanned library, its splits, and what was supplied."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import astuple
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from shotdex.errors import UserError
from shotdex.experiments.prescriptions import prescriptions
from shotdex.experiments.sample import write_sample
from shotdex.experiments.settings import CollectionSettings
from shotdex.fixes.applying import apply_fixes
from shotdex.inputs.labels import read_labels
from shotdex.inputs.ontology import read_ontology
from shotdex.inputs.splits import read_splits
from shotdex.inputs.transcripts import read_transcripts
from shotdex.library.library import Library
from shotdex.library.scan import scan
from shotdex.library.walk import walk
from shotdex.location import workflow_folder
from shotdex.media.formats import has_media_name
from shotdex.methods.given import file_reference, given
from shotdex.methods.members import members_of
from shotdex.methods.names import FileNames
from shotdex.storage import digest
from shotdex.store.artifacts import Artifact
from shotdex.store.compaction import split_off_returned_videos
from shotdex.upkeep import lock

Reader = TypeVar("Reader", bound=Callable[..., Any])

SHIPPED = "shipped:"


class Collection:
    """Creating one locks and scans `results/<name>/library`, or writes only in `drafts`."""

    def __init__(
        self,
        name: str,
        settings: CollectionSettings,
        data: Path,
        results: Path,
        drafts: Path | None,
    ) -> None:
        self.name, self.settings = name, settings
        if not (settings.videos or settings.documents):
            raise UserError(f"collection {name} needs `videos`, or `documents` and `subjects`")
        self._base = results / name / "data" if settings.sample else data
        if settings.sample and not (drafts and self._base.exists()):
            self._base = write_sample(drafts / name if drafts else self._base)
        held_out = settings.validation if isinstance(settings.validation, list) else []
        groups = {"test": settings.videos, "train": settings.train, "validation": held_out}
        self._roots = {self.path(root): split for split, roots in groups.items() for root in roots}
        if len(self._roots) < len({(split, root) for split in groups for root in groups[split]}):
            raise UserError(f"collection {name} lists a folder or file twice")
        self.remembered: dict[object, Any] = {}
        self.library = Library(results / name / "library", create=True, draft=bool(drafts))
        self._lock = lock(self.library)
        self._scan()
        if not drafts:
            apply_fixes(self.library)
            split_off_returned_videos(self.library)
        self.library.refresh()

    def path(self, written: str) -> Path:
        if written.startswith(SHIPPED):
            written = str(workflow_folder() / "config" / written.removeprefix(SHIPPED))
        path = Path(os.path.normpath((self._base / Path(written).expanduser()).absolute()))
        if not path.exists():
            hint = "" if Path(written).is_absolute() else "; is the setting `data` right?"
            raise UserError(f"collection {self.name}: {path} is not there{hint}")
        return path

    @cached_property
    def files(self) -> dict[str, str]:
        """The video of each file, by the file's name within the collection."""
        records = self.library.catalogue.videos_by_path()
        return {name: records[path] for name, path in self._named(records).items()}

    @cached_property
    def names(self) -> FileNames:
        return FileNames(self._paths)

    @cached_property
    def splits(self) -> dict[str, list[str]]:
        """The names of the files in each split that has any."""
        split_of = {name: self._roots[self._root_of(self._paths[name])] for name in self.files}
        if self.settings.parts:
            for written, split in read_splits(self.path(self.settings.parts)).items():
                if (name := self.names.find(written, self.settings.parts)) in split_of:
                    split_of[str(name)] = split
        if isinstance(share := self.settings.validation, float):
            source = "train" if "train" in split_of.values() else "test"
            # By content, so that a file keeps its split as others come, and copies stay together.
            for name, video in self.files.items():
                if split_of[name] == source and int(digest(video), 16) < share * 16**16:
                    split_of[name] = "validation"
        splits = defaultdict(list)
        for name, split in split_of.items():
            splits[split].append(name)
        if "test" not in splits and self._roots:
            raise UserError(f"collection {self.name} has no readable file in its test part")
        if isinstance(share, float) and self._roots and "validation" not in splits:
            problem = f"a share of {share:g} leaves no file for validation; raise it"
            raise UserError(f"collection {self.name}: {problem}")
        return dict(splits)

    @cached_property
    def members(self) -> dict[str, Artifact]:
        everyone = members_of(self.library, self.files, self.settings.unit == "video")
        return {
            split: given([everyone[name] for name in names]) for split, names in self.splits.items()
        }

    @cached_property
    def supplied(self) -> dict[str, Artifact]:
        settings = self.settings
        values: dict[str, object] = {
            f"features.{name}": file_reference(self.path(path))
            for name, path in settings.features.items()
        }
        if settings.transcripts:
            values["transcripts"] = {
                name: [astuple(cue) for cue in cues]
                for written, cues in read_transcripts(self.path(settings.transcripts)).items()
                if (name := self.names.find(written, settings.transcripts))
            }
            if not values["transcripts"]:
                raise UserError(f"{settings.transcripts} names no file of collection {self.name}")
        if settings.labels:
            values["labels"] = self.rows(read_labels(self.path(settings.labels)))
        if settings.ontology:
            values["ontology"] = read_ontology(self.path(settings.ontology))
        return {name: given(value) for name, value in values.items()}

    def rows(self, records: Iterable[Any]) -> list[dict[str, Any]]:
        """Labels or judgments as JSON, each `file` replaced by the name of the file it means."""
        rows = []
        for record in records:
            row = {key: getattr(record, key) for key in record.__slots__ if key != "where"}
            rows.append(
                row | {"file": record.file and self.names.require(record.file, record.where)}
            )
        return rows

    @cached_property
    def _paths(self) -> dict[str, Path]:
        """Unreadable files too: a table that names one is not wrong."""
        return self._named(
            r.path for r in self.library.catalogue.files("present", "missing", "skipped", "removed")
        )

    def _scan(self) -> None:
        settings, prescribed = self.settings, {}
        if settings.keyframes and not settings.shots:
            raise UserError(f"collection {self.name}: `keyframes` needs the `shots` they belong to")
        if settings.shots:
            keyframes = self.path(settings.keyframes) if settings.keyframes else None
            files = self._named(filter(has_media_name, walk(self._roots)))
            prescribed = prescriptions(files, self.path(settings.shots), keyframes)
        scan(self.library.catalogue, self._roots, prescribed.get, keep_missing=False)

    def _root_of(self, path: Path) -> Path:
        return next(folder for folder in (path, *path.parents) if folder in self._roots)

    def _named(self, paths: Iterable[Path]) -> dict[str, Path]:
        """Names start below the folder that holds all the roots."""
        if not self._roots:
            return {}
        top = os.path.commonpath([root if root.is_dir() else root.parent for root in self._roots])
        return dict(sorted((path.relative_to(top).as_posix(), path) for path in paths))


def once(read: Reader) -> Reader:
    """Keep what a task reads from a collection's files for all its runs.

    `functools.cache` would keep the collection too, and with it the lock on its library.
    """

    @wraps(read)
    def remembering(collection: Collection, *arguments: object) -> Any:
        if (key := (read, *arguments)) not in collection.remembered:
            collection.remembered[key] = read(collection, *arguments)
        return collection.remembered[key]

    return cast(Reader, remembering)
