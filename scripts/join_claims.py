"""Write every figure's claims as one table."""

from typing import TYPE_CHECKING

from orbit_recovery._pipeline.jobs import logged
from orbit_recovery._pipeline.summary import join_claims

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files = dict(zip(snakemake.params.figures, snakemake.input, strict=True))
    join_claims(files, snakemake.output[0])
