"""The web page, and the JSON API under it."""
