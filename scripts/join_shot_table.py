"""Join the batches into one table of every video's shots and keyframes."""

from shotdex.shots.stages import join_shot_table
from shotdex.store.jobs import run_job

run_job(join_shot_table)
