"""The stages that build a library. Each has a rule in rules/ and a script in scripts/."""

from shotdex.library.artifacts import Stage

DECODED = Stage("decoded", 1, "batch", ".sqlite")
SHOTS = Stage("shots", 1, "library", ".sqlite")
MODEL = Stage("model", 1, "single", ".json")
PICTURES = Stage("pictures", 1, "batch", ".npy")
SEARCH = Stage("search", 1, "library")
FINGERPRINTS = Stage("fingerprints", 1, "batch", ".sqlite")
COPIES = Stage("copies", 1, "library")
TEXT_MODEL = Stage("text-model", 1, "single", ".json")
WRITTEN = Stage("written", 1, "single", ".sqlite")
SPEECH = Stage("speech", 1, "single", ".sqlite")
SCREEN_TEXT = Stage("screen-text", 1, "batch", ".sqlite")
MEANINGS = Stage("meanings", 1, "single", ".npz")
PASSAGES = Stage("passages", 1, "library", ".sqlite")
TEXT = Stage("text", 1, "library")

# These read the videos' files for each batch, and do without one that is out of reach.
READING_FILES = (DECODED, FINGERPRINTS, SCREEN_TEXT)
