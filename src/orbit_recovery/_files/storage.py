"""Results on disk: netCDF with its provenance, never left half written."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xarray as xr

from .._errors import InputError

FORMAT_VERSION = 1
_PACKAGES = ("orbit-recovery", "numpy", "scipy", "xarray", "netCDF4")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A temporary path that takes the place of ``path`` once it has been written in full."""
    target = Path(path)
    temporary = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_result(
    dataset: xr.Dataset, path: str | Path, parameters: Mapping[str, Any], seed: int
) -> None:
    stamped = dataset.assign_attrs(
        format_version=FORMAT_VERSION,
        parameters=json.dumps(parameters, sort_keys=True, ensure_ascii=False),
        seed=seed,
        versions=json.dumps({name: version(name) for name in _PACKAGES}),
    )
    with replacing(path) as temporary:
        stamped.to_netcdf(temporary, engine="netcdf4")


def open_result(path: str | Path) -> xr.Dataset:
    """A result file, whose variables are read when first used."""
    dataset = xr.open_dataset(path, engine="netcdf4")
    found = dataset.attrs.get("format_version")
    if found != FORMAT_VERSION:
        raise InputError(f"{path} has format_version {found}; this version reads {FORMAT_VERSION}")
    return dataset
