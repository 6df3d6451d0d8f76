"""Learn each topic's weights with the text expert's best hits taken as relevant."""

from shotdex.published.cmu.weights import weigh_by_co_retrieval
from shotdex.store.jobs import run_job

run_job(weigh_by_co_retrieval)
