"""Embed the passages of one shard."""

from shotdex.library.job import run_job
from shotdex.text.meanings import embed_shard

if __name__ == "__main__":
    run_job(embed_shard)
