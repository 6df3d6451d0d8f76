"""Find each test frame's nearest training frames, whose regions are its dictionary."""

from shotdex.published.ljgl.neighbours import find_knn_dictionaries
from shotdex.store.jobs import run_job

run_job(find_knn_dictionaries)
