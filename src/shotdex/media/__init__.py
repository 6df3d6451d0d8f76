"""Reading media files: what they hold, and their frames with true times."""
