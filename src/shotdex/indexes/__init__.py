"""Indexes of vectors and of terms."""
