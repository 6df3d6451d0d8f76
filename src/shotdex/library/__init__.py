"""The catalogue of files, their batches, and the stored formats."""
