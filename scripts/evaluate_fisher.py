"""Write the Fisher eigenvalues at each noise level."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.information import evaluate_fisher
from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(evaluate_fisher, snakemake)
