"""Measures, run files and the report."""
