"""What a method is written with: steps, the part of a collection it ranks, and its run."""
