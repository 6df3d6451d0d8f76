"""Experts: each scores a part's items on one kind of evidence, for a fusion rule to combine."""
