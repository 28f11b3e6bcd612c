"""What theory says about an experiment: Fisher information, moment gaps, KL and χ²."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from .._files.storage import open_result
from .._information.bounds import divergence_bounds
from .._information.divergences import chi2_divergence, kl_divergence
from .._information.fisher import fisher_information
from .._information.gaps import moment_gaps
from .arrays import identity, model_of, padded, signal_at
from .seeds import derive_seed

_ORDERS = 8


def evaluate_fisher(
    *, signal: str, name: str, seed: int, points: Sequence[tuple[int, float]], rtol: float
) -> xr.Dataset:
    signals = open_result(signal)
    spectra = [
        fisher_information(
            model_of(signals, p, sigma),
            signal_at(signals, p),
            rtol=rtol,
            seed=derive_seed(seed, name, "fisher", p, sigma),
        )
        for p, sigma in points
    ]
    dimensions = ("point", "rank")
    return xr.Dataset(
        {
            "eigenvalue": (dimensions, padded([fisher.eigenvalues for fisher in spectra])),
            "eigenvalue_error": (dimensions, padded([fisher.errors for fisher in spectra])),
            "inverse_trace": ("point", [fisher.inverse_trace for fisher in spectra]),
        },
        coords={"p": ("point", [p for p, _ in points]), "sigma": ("point", [s for _, s in points])},
        attrs=identity(signals),
    )


def evaluate_divergences(
    *, signal: str, name: str, seed: int, points: Sequence[tuple[int, float]], rtol: float
) -> xr.Dataset:
    signals = open_result(signal)
    p, sigmas = points[0][0], [sigma for _, sigma in points]
    pair = signal_at(signals, p), signal_at(signals, p, "phi")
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
        .assign_coords(sigma=("point", sigmas), order=np.arange(1, _ORDERS + 1))
        .assign_attrs(identity(signals))
    )
