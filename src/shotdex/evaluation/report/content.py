"""What a report shows, as plain data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Hit:
    jpeg: bytes | None
    label: str  # such as the shot id
    relevant: bool | None  # None when unjudged


@dataclass(frozen=True)
class RunResult:
    name: str
    scores: Mapping[str, float]  # by measure
    topic_scores: Mapping[str, float] = field(default_factory=dict)  # of the main measure
    parameters: Mapping[str, object] = field(default_factory=dict)  # the swept ones
    sweep: str | None = None  # the name shared by the runs of one sweep
    chosen: bool = False  # as the best of its sweep on the validation part
    validation_score: float | None = None
    hits: Mapping[str, Sequence[Hit]] = field(default_factory=dict)  # by topic, best first
    warnings: Sequence[str] = ()
    provenance: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    """A figure that is already drawn."""

    title: str
    data: bytes
    media_type: str = "image/png"
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """The runs of one task on one collection."""

    collection: str
    task: str
    measures: Sequence[str]  # the table's columns; the first is the main one and ranks the runs
    runs: Sequence[RunResult]
    lower_is_better: Collection[str] = ()  # names of measures
    topics: Mapping[str, str] = field(default_factory=dict)  # text by id
    smoke_test: bool = False
    extras: Sequence[Table | Picture] = ()

    def sign(self, measure: str) -> int:
        """The factor that makes higher better."""
        return -1 if measure in self.lower_is_better else 1

    def label(self, topic: str) -> str:
        """The id, which run files use, and the words, which people do."""
        text = self.topics.get(topic, "")
        return f"{topic} {text}" if text and text != topic else topic
