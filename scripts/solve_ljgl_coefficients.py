"""Rebuild each frame's regions together from few frames of its dictionary."""

from shotdex.published.ljgl.method import solve_ljgl_coefficients
from shotdex.store.jobs import run_job

run_job(solve_ljgl_coefficients)
