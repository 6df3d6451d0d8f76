"""Indexes of vectors and of terms."""

# Raised when a text gives other terms. The text index then redoes its terms, and keeps its vectors.
ANALYSIS_VERSION = 2
