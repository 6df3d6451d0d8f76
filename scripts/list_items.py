"""List the shots or whole files of a split, with their keyframes."""

from shotdex.methods.part import list_items
from shotdex.store.jobs import run_job

run_job(list_items)
