"""Write the values of a figure that is no sweep."""

from importlib import import_module
from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import run_stage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

run_stage(
    import_module(f"orbit_recovery._pipeline.studies.{snakemake.params.kind}").compute, snakemake
)
