"""Hand-crafted picture features."""
