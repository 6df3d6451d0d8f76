"""Artifacts, and how they are named, made, checked, compacted and freed."""
