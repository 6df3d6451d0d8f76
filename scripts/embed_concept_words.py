"""Embed the words of the concepts' names, where no word2vec file is given."""

from shotdex.published.waseda.method import embed_concept_words
from shotdex.store.jobs import run_job

run_job(embed_concept_words)
