"""Fix a speech, sentence or classifier model's revision for this library."""

from shotdex.models.stages import pin_model
from shotdex.store.jobs import run_job

run_job(pin_model)
