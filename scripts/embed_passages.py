"""Embed the sentences of a shard of subtitles or speech."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import embed_passages

run_job(embed_passages)
