"""The two-point lower bound along an experiment."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import xarray as xr

from .._files.storage import open_result
from .._information.two_point import two_point_bound
from .arrays import identity, local_subspace, model_of, point_coordinates, signal_at
from .seeds import derive_seed

#: Where nothing is simulated, n is taken for this relative error, which keeps the bound local.
_LOCAL_ERROR = 0.1


def evaluate_lower_bound(
    *,
    signal: str,
    fisher: str,
    observations: str,
    name: str,
    seed: int,
    known: Mapping[str, Any],
    up_to: Sequence[str],
) -> xr.Dataset:
    signals, theory, simulated = open_result(signal), open_result(fisher), open_result(observations)
    points = list(
        zip(*(simulated[key].to_numpy().tolist() for key in ("p", "s", "sigma", "n")), strict=True)
    )
    columns = (theory[key].to_numpy().tolist() for key in ("p", "s", "sigma", "inverse_trace"))
    for p, s, sigma, trace in zip(*columns, strict=True):
        if sigma not in simulated["sigma"] and math.isfinite(trace):
            error = _LOCAL_ERROR * math.hypot(*signal_at(signals, p, s))
            points.append((p, s, sigma, float(math.ceil(trace / error**2))))
    bounds = []
    for p, s, sigma, n in points:
        theta, stream = signal_at(signals, p, s), derive_seed(seed, name, "two-point", p, s, sigma)
        model, subspace = model_of(signals, p, sigma), local_subspace(known, theta)
        bounds.append(two_point_bound(model, theta, n, subspace, up_to=up_to, seed=stream).value)
    return xr.Dataset({"bound": ("point", bounds)}, point_coordinates(points), identity(signals))
