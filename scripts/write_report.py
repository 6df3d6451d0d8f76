"""Write the page of charts, tables and hits."""

from shotdex.experiments.publishing import publish, write_report

publish(write_report)
