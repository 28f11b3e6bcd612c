"""A user's data: the estimate, whether it means anything, and whether the model fits.

With no truth to compare against, the test is of a moment that no estimator fits. The group keeps
norms, so ‖y − c‖²/σ² is noncentral χ² about any point c that it fixes.
"""

import math
from collections.abc import Sequence

import numpy as np
import xarray as xr
from scipy.stats import ncx2

from ..._estimators.judgement import MEANINGLESS, size_to_recover
from ..observations import ObservationReader
from .findings import Findings
from .results import load_estimates
from .statistics import Measured, mean_over_trials


def check(
    *, observations: Sequence[str], estimates: Sequence[str], energy_factor: float
) -> xr.Dataset:
    findings, reader = Findings(), ObservationReader(observations[0])
    name, model = reader.file.attrs["experiment"], reader.model(0)
    group, p = model.group, model.group.dimension
    fits = {key: fit.isel(point=0, trial=0) for key, fit in load_estimates(estimates, name).items()}
    first = next(iter(fits.values()))["theta"].to_numpy()
    for estimator, fit in fits.items():
        theta, error = group.align(fit["theta"].to_numpy(), first), float(fit["expected_error"])
        findings.series(name, estimator, np.arange(p), theta, 1.96 * error / math.sqrt(p))
        size = size_to_recover(group, theta)
        findings.claim(
            f"expected error of {estimator} / size of the signal",
            0,
            MEANINGLESS,
            Measured.around(error / size if size else math.inf),
        )

    centre, data = group.quadrature.average(first), reader.read(0, 0)
    energies = np.concatenate([np.vecdot(y - centre, y - centre) for y in data.blocks()])
    energies /= model.sigma**2
    law = ncx2(p, max(float(np.sum((first - centre) ** 2)) / model.sigma**2, 1e-12))
    (variance,), (margin,) = mean_over_trials((energies[None] - energies.mean()) ** 2)
    findings.claim_ratio(
        "ln(variance of |y|^2 / the fitted model's)",
        energy_factor,
        Measured.around(math.log(variance / law.var()), margin / variance)
        if variance > 0
        else Measured.around(-math.inf),
    )
    counts, edges = np.histogram(energies, bins=min(40, math.isqrt(data.n)))
    middles, scale = (edges[1:] + edges[:-1]) / 2, data.n * (edges[1] - edges[0])
    findings.series(
        name, "observed energy", middles, counts / scale, 1.96 * np.sqrt(counts) / scale
    )
    grid = np.linspace(law.ppf(1e-4), law.isf(1e-4), 100)
    findings.series(name, "model energy", grid, law.pdf(grid))
    doubts = [str(fit["message"].item()) for fit in fits.values() if not fit["reliable"]]
    return findings.to_dataset(
        sigma=model.sigma,
        sigma_source=reader.file.attrs["sigma_source"],
        n=data.n,
        doubt=doubts[0] if doubts else "",
    )
