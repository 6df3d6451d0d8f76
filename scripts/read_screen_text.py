"""Read the text in a batch's keyframes by OCR."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import read_screen_text

run_job(read_screen_text)
