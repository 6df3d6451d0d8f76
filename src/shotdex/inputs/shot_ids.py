"""Read the shot ids that a collection has."""

from pathlib import Path

from shotdex.inputs.shot_reference import read_shot_reference
from shotdex.inputs.tables import SHOT, find_table
from shotdex.inputs.text import content_lines, read_text


def read_shot_ids(path: Path) -> set[str]:
    """From a list with one id a line, a table with a `shot` column, or a master shot reference."""
    if not Path(path).is_dir():
        text = read_text(path)
        lines = [line for _, line in content_lines(text)]
        if lines and not any(mark in line for line in lines for mark in " \t,;<"):
            return set(lines)
        rows = find_table(text, path, SHOT, ("shot",))
        if rows and not rows[0].identifier("shot").isdecimal():  # numbers count within a video
            return {row.text("shot") for row in rows}
    return {shot.id for video in read_shot_reference(path).values() for shot in video.shots}
