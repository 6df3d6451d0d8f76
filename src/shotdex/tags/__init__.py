"""What is in each shot: concept tags."""
