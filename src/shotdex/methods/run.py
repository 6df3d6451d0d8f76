"""What a method's `plan` function is given: its parameters, and the artifacts it can build on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import Field

from shotdex.errors import UserError
from shotdex.library.library import Library
from shotdex.library.settings import LibrarySettings
from shotdex.methods.part import list_items
from shotdex.methods.stages import picture_model, picture_vectors
from shotdex.shots.stages import decoded, shot_table
from shotdex.store.artifacts import Artifact


class RunSettings(LibrarySettings):
    """Every method's parameters extend these. None may be a list, which would mean a sweep."""

    depth: int = Field(default=1000, ge=1)
    """How many items a topic's ranking holds."""


P = TypeVar("P", bound=RunSettings)


@dataclass(frozen=True)
class Run(Generic[P]):
    """One run on one part of a collection.

    `queries` is what the task asks, `members` the files of each part, and `supplied` what else
    the collection gives, such as "labels" and "transcripts". A method may add to `figures` steps
    that write a folder of pictures for the report, each with a caption in a .txt file beside it,
    or of tables (see notes.py).
    """

    parameters: P
    part_name: str
    queries: Artifact
    members: Mapping[str, Artifact]
    supplied: Mapping[str, Artifact]
    library: Library
    figures: list[Artifact] = field(default_factory=list)

    @cached_property
    def part(self) -> Artifact:
        """The items to rank. A step reads it with `Part`."""
        return self.items_of(self.part_name)

    @property
    def train(self) -> Artifact:
        if "train" not in self.members:
            raise NotApplicable("it needs a training part")
        return self.items_of("train")

    @property
    def decoded(self) -> Artifact:
        """For each batch, its keyframes and samples."""
        return decoded(self.parameters)

    @property
    def model(self) -> Artifact:
        return picture_model(self.parameters)

    @property
    def pictures(self) -> Artifact:
        """Each keyframe's vector from the image-text model, for `Part.features`."""
        return self.features("pictures", picture_vectors(self.parameters))

    def features(self, name: str, own: Artifact) -> Artifact:
        """The collection's precomputed features of that name if it has them, else `own`."""
        return self.supplied.get(f"features.{name}", own)

    def need(self, name: str) -> Artifact:
        if name not in self.supplied:
            raise NotApplicable(f"it needs {name}")
        return self.supplied[name]

    def items_of(self, part_name: str) -> Artifact:
        return list_items(members=self.members[part_name], shots=shot_table(self.parameters))


class NotApplicable(UserError):
    """The collection lacks something that the method needs."""
