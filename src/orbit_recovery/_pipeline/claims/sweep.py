"""The standard figure: each estimator's error beside the Fisher prediction √(tr I⁻¹/n)."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from ..._files.storage import open_result
from .findings import Findings
from .results import (
    at_points_of,
    axis_of,
    load_estimates,
    relative_errors,
    relative_variance,
    signal_norms,
)
from .statistics import mean_over_trials, pooled_log_ratio


def check(
    *,
    signal: Sequence[str],
    fisher: Sequence[str],
    estimates: Sequence[str],
    names: Sequence[str],
    up_to: Sequence[Sequence[str]],
    error_factor: float,
    up_to_error: float,
) -> xr.Dataset:
    findings, name, signals = Findings(), names[0], open_result(signal[0])
    by_estimator = load_estimates(estimates, name)
    grid = next(iter(by_estimator.values()))
    axis = axis_of(grid)
    x, n = grid[axis].to_numpy(), grid["n"].to_numpy()
    bound = relative_variance(signals, at_points_of(open_result(fisher[0]), grid))[0] / n
    restricted = bool((open_result(fisher[0])["eigenvalue"].count("rank") < grid["p"].max()).all())
    findings.series(name, "fisher", x[np.isfinite(bound)], np.sqrt(bound[np.isfinite(bound)]))
    for estimator, fits in by_estimator.items():
        squares, margins = mean_over_trials(relative_errors(signals, fits, up_to[0]) ** 2)
        findings.series(name, estimator, x, np.sqrt(squares), margins / (2 * np.sqrt(squares)))
        if estimator == "support_oracle" and not restricted:
            continue  # the experiment's Fisher information is not this estimator's
        predicted, formula = bound, "tr I^-1 / n"
        if estimator == "oracle":
            noise = (grid["p"] * grid["sigma"] ** 2).to_numpy()
            predicted, formula = noise / n / signal_norms(signals, grid) ** 2, "p sigma^2 / n"
        tested = predicted <= up_to_error**2
        ratio = pooled_log_ratio((predicted / squares)[tested], (margins / squares)[tested])
        text = f"ln(({formula}) / mean square error of {estimator})"
        if estimator in ("moments", "synchronization"):  # not efficient, so only bounded
            findings.claim_ratio(f"excess of {text}", error_factor, ratio.excess())
        else:
            findings.claim_ratio(text, error_factor, ratio)
    return findings.to_dataset(axis=axis)
