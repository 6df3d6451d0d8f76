"""Descriptions of pictures and words as vectors."""
