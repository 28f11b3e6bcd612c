"""The sandwich that the moment gaps put around KL and χ²."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from .._errors import AccuracyError
from .._model import Model
from .._types import Array
from .gaps import exact_gaps

_LARGEST_ENERGY = 200


@dataclass(frozen=True, eq=False)
class DivergenceBounds:
    """``lower`` ≤ KL(θ‖φ) ≤ χ²(θ‖φ) ≤ ``upper``."""

    lower: float
    upper: float
    #: ‖Δ_m‖² / (σ^{2m} m!) of the centred signals for m = 1, 2, …, until the rest is negligible.
    terms: Array


def divergence_bounds(model: Model, theta: ArrayLike, phi: ArrayLike) -> DivergenceBounds:
    """Bounds from the series S = Σ ‖Δ_m‖² / (σ^{2m} m!) and μ = Σ ‖Δ_m‖² / ((3σ²)^m m!).

    For centred signals, with a = exp(max(‖θ‖², ‖φ‖²)/σ²),

        μ / (4a + μ)  ≤  KL  ≤  χ²  ≤  exp(‖φ‖²/2σ²) · S.

    This is the proof of Bandeira, Niles-Weed and Rigollet with its constants kept. The part that
    the group fixes is a Gaussian shift, which is added exactly.
    """
    first, second = model.signal(theta), model.signal(phi, "phi")
    average, variance = model.group.quadrature.average, model.sigma**2
    shift = float(np.sum(average(first - second) ** 2)) / variance
    first, second = first - average(first), second - average(second)
    energy = max(float(first @ first), float(second @ second)) / variance
    if energy > _LARGEST_ENERGY or shift > _LARGEST_ENERGY:
        raise AccuracyError(
            f"the bounds are computed for ‖θ‖²/σ² up to {_LARGEST_ENERGY}, and these signals "
            f"reach {max(energy, shift):.3g}"
        )
    terms: list[float] = []
    factor, ceiling = Fraction(1), 4 * energy
    for m, gap in enumerate(exact_gaps(model, first, second), start=1):
        factor /= Fraction(variance) * m
        terms.append(float(gap * factor))
        # Term m is at most 4·energy^m/m!, and from m = 2·energy on these at least halve.
        ceiling *= energy / (m + 1)
        if m > 2 * energy and ceiling <= 1e-17 * sum(terms):
            break
    series = np.array(terms)
    mu = float(series @ 3.0 ** -np.arange(1, len(series) + 1))
    centred_upper = math.exp(second @ second / (2 * variance)) * (float(series.sum()) + 2 * ceiling)
    return DivergenceBounds(
        lower=shift / 2 + mu / (4 * math.exp(energy) + mu),
        upper=math.expm1(shift) + math.exp(shift) * centred_upper,
        terms=series,
    )
