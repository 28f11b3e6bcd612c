"""What theory says about an experiment: Fisher information, moment gaps, KL and χ²."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from .._files.storage import open_result
from .._information.bounds import divergence_bounds
from .._information.divergences import chi2_divergence, kl_divergence
from .._information.fisher import fisher_information
from .._information.gaps import moment_gaps
from .arrays import identity, local_subspace, model_of, padded, point_coordinates, signal_at
from .seeds import derive_seed

_ORDERS = 8


Points = Sequence[tuple[int, int, float]]


def evaluate_fisher(
    *, signal: str, name: str, seed: int, points: Points, rtol: float, known: Mapping[str, Any]
) -> xr.Dataset:
    signals, spectra = open_result(signal), []
    for p, s, sigma in points:
        theta, stream = signal_at(signals, p, s), derive_seed(seed, name, "fisher", p, s, sigma)
        model, subspace = model_of(signals, p, sigma), local_subspace(known, theta)
        spectra.append(fisher_information(model, theta, subspace, rtol=rtol, seed=stream))
    dimensions = ("point", "rank")
    return xr.Dataset(
        {
            "eigenvalue": (dimensions, padded([fisher.eigenvalues for fisher in spectra])),
            "eigenvalue_error": (dimensions, padded([fisher.errors for fisher in spectra])),
            "inverse_trace": ("point", [fisher.inverse_trace for fisher in spectra]),
        },
        coords=point_coordinates(points),
        attrs=identity(signals),
    )


def evaluate_divergences(
    *, signal: str, name: str, seed: int, points: Points, rtol: float
) -> xr.Dataset:
    signals, (p, s, _), sigmas = open_result(signal), points[0], [point[2] for point in points]
    pair = signal_at(signals, p, s), signal_at(signals, p, s, "phi")
    rows = []
    for sigma in sigmas:
        model = model_of(signals, p, sigma)
        bounds = divergence_bounds(model, *pair)
        terms = np.pad(bounds.terms, (0, _ORDERS))[:_ORDERS]
        row = xr.Dataset({"lower": bounds.lower, "upper": bounds.upper, "term": ("order", terms)})
        for label, divergence in (("kl", kl_divergence), ("chi2", chi2_divergence)):
            found = divergence(model, *pair, rtol=rtol, seed=derive_seed(seed, name, label, sigma))
            row = row.assign({label: found.value, f"{label}_error": found.error})
        rows.append(row)
    return (
        xr.concat(rows, "point")
        .assign(moment_gap=("order", moment_gaps(model, *pair, _ORDERS)))
        .assign_coords({**point_coordinates(points), "order": np.arange(1, _ORDERS + 1)})
        .assign_attrs(identity(signals))
    )
