"""A sweep's points in netCDF: their coordinates, and the signal and model at each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from .._groups.names import parse_group
from .._model import Model
from .._restriction import Restriction, configured_restriction
from .._types import Array


def padded(arrays: Sequence[Array]) -> Array:
    """The arrays stacked, with NaN after the end of each one's last axis."""
    stack = np.full((len(arrays), *arrays[0].shape[:-1], max(a.shape[-1] for a in arrays)), np.nan)
    for row, array in zip(stack, arrays, strict=True):
        row[..., : array.shape[-1]] = array
    return stack


def identity(dataset: xr.Dataset) -> dict[str, str]:
    """The attributes that each stage hands on to the next."""
    return {key: dataset.attrs[key] for key in ("experiment", "group")}


def signal_at(signals: xr.Dataset, p: int, s: int, role: str = "theta") -> Array:
    (row,) = np.flatnonzero((signals["p"].to_numpy() == p) & (signals["s"].to_numpy() == s))
    return np.asarray(signals[role].to_numpy()[row, :p])


def signals_along(signals: xr.Dataset, grid: xr.Dataset) -> list[Array]:
    """The signal at each point of another file."""
    keys = zip(grid["p"].to_numpy(), grid["s"].to_numpy(), strict=True)
    return [signal_at(signals, p, s) for p, s in keys]


def point_coordinates(points: Sequence[Sequence[float]]) -> dict[str, tuple[str, list[float]]]:
    """Coordinates from rows of (p, s, σ), or of (p, s, σ, n)."""
    columns = zip(("p", "s", "sigma", "n"), zip(*points, strict=True), strict=False)
    return {name: ("point", list(values)) for name, values in columns}


def restriction_at(known: Mapping[str, Any], theta: Array) -> Restriction:
    """A config's restriction. Of the signal it takes at most the number of nonzero entries."""
    return configured_restriction(known, len(theta), int(np.count_nonzero(theta)))


def local_subspace(known: Mapping[str, Any], theta: Array) -> Array | None:
    """The directions in which the restricted signals extend from θ."""
    restricted = restriction_at(known, theta)
    return np.flatnonzero(theta) if restricted["sparsity"] else restricted["subspace"]


def model_of(dataset: xr.Dataset, p: int, sigma: float) -> Model:
    return Model(parse_group(f"{dataset.attrs['group']}:{p}"), sigma)


def model_at(dataset: xr.Dataset, point: int) -> Model:
    return model_of(dataset, int(dataset["p"][point]), float(dataset["sigma"][point]))
