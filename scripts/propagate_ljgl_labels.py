"""Give each region the labels of the frames that rebuilt it."""

from shotdex.published.ljgl.method import propagate_ljgl_labels
from shotdex.store.jobs import run_job

run_job(propagate_ljgl_labels)
