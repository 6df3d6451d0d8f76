"""Read the sidecars, catalogue rows and text tracks that are new or have changed."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import read_subtitles_and_titles

run_job(read_subtitles_and_titles)
