"""Transcribe some videos that have no subtitles."""

from shotdex.store.jobs import run_job
from shotdex.text.stages import transcribe_speech

run_job(transcribe_speech)
