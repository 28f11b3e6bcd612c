"""Write the moments of one shard's trials."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage
from orbit_recovery._pipeline.moments import estimate_moments

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(estimate_moments, snakemake)
