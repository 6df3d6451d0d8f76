"""Give each topic the paper's weights for its type of query."""

from shotdex.published.cmu.weights import weigh_by_query_type
from shotdex.store.jobs import run_job

run_job(weigh_by_query_type)
