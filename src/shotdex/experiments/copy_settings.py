"""How a collection poses the copy detection task."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from shotdex.experiments.fields import Several
from shotdex.library.settings import Settings

_FOR_GENERATED = {"count", "pictures", "sounds", "seed", "lengths", "unrelated", "duplicates"}


class CopyCosts(Settings):
    miss: PositiveFloat = 10.0
    """The cost of missing a copy: the paper's. NIST's evaluation plan has 1."""
    nofa: PositiveFloat = 1000.0
    """The cost of a false alarm in the no-false-alarm profile."""
    balanced: PositiveFloat = 1.0
    """The cost of a false alarm in the balanced profile."""
    target_rate: PositiveFloat = 0.005
    """The copies expected for each reference hour and query hour."""


class CopyQuestions(Settings):
    """Queries are generated from the collection's videos, unless `queries` are given."""

    count: int = Field(default=30, ge=1)
    """Base queries, each made under every transformation. Two in three hold a copy."""
    pictures: Several | None = Field(default=None, min_length=1)
    """The picture transformations; by default all."""
    sounds: Several = Field(default=["silent"], min_length=1)
    """The sound transformations, each combined with every picture transformation."""
    seed: int = Field(default=0, ge=0)
    lengths: tuple[Annotated[float, Field(ge=0.5)], PositiveFloat] = (4.0, 10.0)
    """The shortest and the longest copy, in seconds."""
    unrelated: Annotated[float, Field(gt=0, lt=1)] | Several = 0.25
    """The videos kept out of the references as unrelated footage: a share, or file names."""
    duplicates: Several = Field(default_factory=list)
    """Tables of the files that share footage. Of such a family, only the longest is used."""
    queries: str | None = None
    """A folder of query files, in place of generated ones."""
    truth: str | None = None
    """A table of what those queries copy."""
    costs: CopyCosts = CopyCosts()

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if bool(self.queries) != bool(self.truth):
            raise ValueError("give `queries` and `truth` together")
        if self.queries and (unused := _FOR_GENERATED & self.model_fields_set):
            raise ValueError(f"`{min(unused)}` is for generated queries, but `queries` are given")
        if self.lengths[0] > self.lengths[1]:
            raise ValueError("`lengths` has the shortest first")
        return self
