"""Learn a split's eigenfaces, and project its faces onto them."""

from shotdex.published.cmu.experts.face_matching import project_eigenfaces
from shotdex.store.jobs import run_job

run_job(project_eigenfaces)
