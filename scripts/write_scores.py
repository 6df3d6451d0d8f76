"""Write the table of every run's scores."""

from shotdex.experiments.publishing import publish, write_scores

publish(write_scores)
