"""Write an experiment's observations, or their recipe."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage
from orbit_recovery._pipeline.observations import simulate_observations

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(simulate_observations, snakemake)
