"""Test a figure's claims, and write them with the values to plot."""

from importlib import import_module
from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(
    import_module(f"orbit_recovery._pipeline.claims.{snakemake.params.kind}").check, snakemake
)
