"""Write the two-point lower bound at each point."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage
from orbit_recovery._pipeline.lower_bounds import evaluate_lower_bound

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(evaluate_lower_bound, snakemake)
