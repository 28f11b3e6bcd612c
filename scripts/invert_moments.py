"""Estimate the signal from one shard's moments."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.estimates import invert_moments
from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(invert_moments, snakemake)
