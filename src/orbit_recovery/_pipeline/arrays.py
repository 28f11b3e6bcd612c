"""Vectors of several lengths in one netCDF array, and the models that go with them."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from .._groups.names import parse_group
from .._model import Model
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


def signal_at(signals: xr.Dataset, p: int, role: str = "theta") -> Array:
    return signals[role].sel(p=p).to_numpy()[:p]


def model_of(dataset: xr.Dataset, p: int, sigma: float) -> Model:
    return Model(parse_group(f"{dataset.attrs['group']}:{p}"), sigma)


def model_at(dataset: xr.Dataset, point: int) -> Model:
    return model_of(dataset, int(dataset["p"][point]), float(dataset["sigma"][point]))
