"""Collections, runs and sweeps, from a configuration to scores and a report."""
