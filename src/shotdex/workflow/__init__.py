"""Settings, and the bridge to Snakemake: what to build, and how to launch it."""
