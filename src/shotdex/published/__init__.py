"""The published systems, each rebuilt as named runs."""
