"""Write an experiment's signal."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage
from orbit_recovery._pipeline.signals import generate_signal

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(generate_signal, snakemake)
