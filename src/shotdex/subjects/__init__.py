"""Say which videos belong under which subjects."""
