"""Where is this? Ranking shots by words and examples."""
