"""Check a user's observations, and write them with their noise level."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.datasets import import_observations
from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(import_observations, snakemake)
