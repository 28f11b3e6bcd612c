"""Estimate the signal from one shard's observations."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.estimates import solve_estimates
from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(solve_estimates, snakemake)
