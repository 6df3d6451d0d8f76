"""Give each of the library's shots its movements and framings."""

from shotdex.shots.camerawork.stages import label_camerawork
from shotdex.store.jobs import run_job

run_job(label_camerawork)
