"""Hits as files that editors, players and spreadsheets open."""
