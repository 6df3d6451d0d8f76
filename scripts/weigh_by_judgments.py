"""Learn each topic's weights from judgments of the development split."""

from shotdex.published.cmu.weights import weigh_by_judgments
from shotdex.store.jobs import run_job

run_job(weigh_by_judgments)
