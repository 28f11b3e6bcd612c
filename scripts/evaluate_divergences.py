"""Write the moment gaps, KL, χ² and their bounds at each noise level."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.information import evaluate_divergences
from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(evaluate_divergences, snakemake)
