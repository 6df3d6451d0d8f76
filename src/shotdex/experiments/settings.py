"""How a configuration describes collections and runs."""

import re
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, Field, Tag, field_validator

from shotdex.evaluation.run_xml import MOST_ITEMS
from shotdex.experiments.copy_settings import CopyQuestions
from shotdex.experiments.fields import Name, Several
from shotdex.library.settings import Settings


class Questions(Settings):
    """What a search task asks of a collection, and the right answers."""

    topics: str | None = None
    """`id text` lines, a table, or NIST's XML."""
    examples: str | None = None
    """The folder in which topics' example files are sought; by default that of `topics`."""
    judgments: str | None = None
    """Qrels, or a table of topics and the files, spans or shots that answer them."""
    captions: str | None = None
    """In place of topics and judgments: a table of sentences, each describing one file."""


def _kind_of_validation(value: object) -> str:
    if isinstance(value, float) or (isinstance(value, str) and re.fullmatch(r"0?\.\d+", value)):
        return "share"
    return "topics" if isinstance(value, dict | Questions) else "folders"


Validation = Annotated[
    Annotated[float, Field(gt=0, lt=1), Tag("share")]
    | Annotated[Questions, Tag("topics")]
    | Annotated[Several, Tag("folders")],
    Discriminator(_kind_of_validation),
]


class CollectionSettings(Questions):
    """Relative paths start from the setting `data`, and `shipped:` ones from our config folder."""

    videos: Several = Field(default_factory=list)
    """Folders or files of videos or keyframes. Those in no other part are the test part."""
    train: Several = Field(default_factory=list)
    """Folders or files of the training part."""
    validation: Validation | None = None
    """Where a sweep's best run is chosen: folders, a share of the files, or other topics."""
    parts: str | None = None
    """A table that gives files their part: train, validation or test."""
    unit: Literal["shot", "video"] = "shot"
    """What a run ranks."""
    shots: str | None = None
    """A master shot reference, file or folder, to use in place of our own shots."""
    keyframes: str | None = None
    """A folder of prescribed keyframes, named after the shots of that reference."""
    transcripts: str | None = None
    """A table of what is said, or a folder of subtitles named after the videos."""
    features: dict[str, str] = Field(default_factory=dict)
    """Precomputed features by name, each a .npz file with arrays `ids` and `vectors`."""
    labels: str | None = None
    """A table of the concepts in files or shots."""
    concepts: str | None = None
    """The concepts to tag, a name a line; by default all that are labelled."""
    ontology: str | None = None
    """Lines of `A implies B` and `A excludes B`."""
    subjects: str | None = None
    """A list of subjects. With `documents`, it poses subject labelling, which needs no videos."""
    documents: str | None = None
    """JSON Lines, each document with its `labels`, and its `split` unless that is test."""
    copies: CopyQuestions | None = None
    """Poses copy detection, with generated or given queries; `{}` takes the defaults."""
    measure: str | None = None
    """The measure that ranks runs, where the task has it."""
    sample: bool = False
    """Several start from the bundled sample, and scores are marked as a smoke test."""

    @field_validator("measure")
    @classmethod
    def _know_trec_evals_name(cls, measure: str | None) -> str | None:
        return "AP" if measure and measure.casefold() == "map" else measure


class RunEntry(Settings):
    """Any other key is a parameter of the method; a list of values is a sweep."""

    model_config = ConfigDict(extra="allow")

    method: str | None = None
    """A module of the package, such as search.pictures, or the path of your own .py file."""
    base: str | None = None
    """A named run to start from; by default the one with this run's name."""
    collections: Several | None = None
    """Where to run; by default on every collection that has what the method needs."""
    combinations: dict[Name, dict[str, Any]] = Field(default_factory=dict)
    """Named sets of parameters, each a run of the sweep."""
    xml: dict[str, str | int] = Field(default_factory=dict)
    """Attributes of the XML run file, and its `kind`: adhoc, manual or indexing."""

    @field_validator("xml")
    @classmethod
    def _check_kind(cls, xml: dict[str, str | int]) -> dict[str, str | int]:
        if xml.get("kind", "adhoc") not in MOST_ITEMS:
            raise ValueError(f"`kind` is one of {', '.join(MOST_ITEMS)}")
        return xml
