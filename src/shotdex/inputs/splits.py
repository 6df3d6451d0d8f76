"""Read which files are for training, validation and test."""

from pathlib import Path

from shotdex.inputs.tables import FILE, Columns, parse_table
from shotdex.inputs.text import read_text

_COLUMNS: Columns = {**FILE, "split": ("part", "set", "subset", "partition")}
_SPELLINGS = {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validate": "validation",
    "testing": "test",
}


def read_splits(path: Path) -> dict[str, str]:
    """Each file's split in lower case: `train`, `validation`, `test`, or the table's own word."""
    splits: dict[str, str] = {}
    for row in parse_table(read_text(path), path, _COLUMNS, ("file", "split")):
        file, word = row.text("file"), row.text("split").lower()
        split = _SPELLINGS.get(word, word)
        if splits.setdefault(file, split) != split:
            raise row.mistake(f"{file} is in both {splits[file]} and {split}")
    return splits
