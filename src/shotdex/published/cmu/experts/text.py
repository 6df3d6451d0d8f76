"""Text experts: BM25 on what is said or written during an item and its neighbours."""

import numpy as np

from shotdex.methods.part import Part
from shotdex.methods.run import Run
from shotdex.methods.steps import step
from shotdex.published.cmu.wording import sought
from shotdex.search.queries import load_topics
from shotdex.store.artifacts import Artifact
from shotdex.store.jobs import Input, Job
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
    index = index_shot_texts(part=run.part, passages=run_text(run).passages)
    return score_texts_bm25(part=run.part, topics=run.queries, index=index)


@step("", name="shot_text_index")
def index_shot_texts(job: Job, part: Input, passages: Input) -> None:
    from shotdex.indexes.analysis import Analyser, main_language
    from shotdex.indexes.terms import TermIndex

    items, sources = Part(part), SOURCES["text"]
    texts = [item_texts(items, passages.path, [source]) for source in sources]
    documents = (dict(zip(sources, row, strict=True)) for row in zip(*texts, strict=True))
    analyser = Analyser(main_language(text for column in texts for text in column))
    TermIndex.build(documents, sources, analyser).save(job.output)


@step(".npz", name="text_scores", axes=("topic", "item"))
def score_texts_bm25(job: Job, part: Input, topics: Input, index: Input) -> dict[str, np.ndarray]:
    from shotdex.indexes.terms import TermIndex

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
