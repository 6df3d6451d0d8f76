"""Write the right answers that a task's runs were scored on."""

from shotdex.experiments.publishing import publish, write_truth

publish(write_truth)
