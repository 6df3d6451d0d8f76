"""Fix the image-text model's revision for this library, and export it for this machine."""

from shotdex.models.stages import prepare_picture_model
from shotdex.store.jobs import run_job

run_job(prepare_picture_model)
