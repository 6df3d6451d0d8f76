"""Shot boundaries and keyframes."""
