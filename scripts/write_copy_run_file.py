"""Write a copy run in TRECVID's format, with its scores by transformation and its provenance."""

from shotdex.experiments.publishing import publish, write_run_files

publish(write_run_files)
