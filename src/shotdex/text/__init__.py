"""What is said and written in videos, and the index that finds words in it."""
