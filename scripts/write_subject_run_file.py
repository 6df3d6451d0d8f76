"""Write a subject run's ranking and its assignments, with its provenance."""

from shotdex.experiments.publishing import publish, write_run_files

publish(write_run_files)
