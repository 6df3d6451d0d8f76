"""Convert a word2vec file to a form that opens at once."""

from shotdex.published.waseda.method import read_word_vectors
from shotdex.store.jobs import run_job

run_job(read_word_vectors)
