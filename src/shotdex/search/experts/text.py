"""Text experts: BM25 on what is said or written during an item and its neighbours."""

import numpy as np

from shotdex.library.artifacts import Artifact
from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import Input, StepJob, step
from shotdex.search.queries import load_topics
from shotdex.search.wording import sought
from shotdex.text.for_methods import item_texts, run_text
from shotdex.text.passages import SCREEN_TEXT, SPEECH, SUBTITLES

# The sources that each expert reads as one text.
SOURCES = {
    "text": (SPEECH, SUBTITLES, SCREEN_TEXT),
    "spoken": (SPEECH, SUBTITLES),
    "speech": (SPEECH,),
    "subtitles": (SUBTITLES,),
    "screen-text": (SCREEN_TEXT,),
}
REACH, DECAY = 2, 0.5


def plan_text_experts(run: Run) -> Artifact:
    index = index_texts(part=run.part, passages=run_text(run).passages)
    return score_texts(part=run.part, topics=run.queries, index=index)


@step("")
def index_texts(job: StepJob, part: Input, passages: Input) -> None:
    from shotdex.text.analysis import Analyser, main_language
    from shotdex.text.terms import TermIndex

    items, sources = Part(part), SOURCES["text"]
    texts = [item_texts(items, passages.path, [source]) for source in sources]
    documents = (dict(zip(sources, row, strict=True)) for row in zip(*texts, strict=True))
    analyser = Analyser(main_language(text for column in texts for text in column))
    TermIndex.build(documents, sources, analyser).save(job.output)


@step(".npz")
def score_texts(job: StepJob, part: Input, topics: Input, index: Input) -> dict[str, np.ndarray]:
    from shotdex.text.terms import TermIndex

    terms, files = TermIndex.load(index.path), Part(part).file_numbers
    asked = [sought(topic.text) for topic in load_topics(topics)]
    experts = {}
    for name, sources in SOURCES.items():
        field = terms.field(dict.fromkeys(sources, 1.0))
        scores = np.array([spread(field.bm25(words), files) for words in asked], np.float32)
        experts[name] = np.where(scores > 0, scores, -np.inf)
    return experts


def spread(scores: np.ndarray, files: np.ndarray) -> np.ndarray:
    """A thing is often named shortly before or after it is seen, so neighbours share a score."""
    shared = scores.copy()
    for gap in range(1, REACH + 1):
        factor = DECAY**gap * (files[gap:] == files[:-gap])
        shared[gap:] = np.maximum(shared[gap:], factor * scores[:-gap])
        shared[:-gap] = np.maximum(shared[:-gap], factor * scores[gap:])
    return shared
