"""Readers for the text files that people type."""
