"""Write a search or tag run in trec_eval's format and as TRECVID XML, with its provenance."""

from shotdex.experiments.publishing import publish, write_run_files

publish(write_run_files)
