"""The noise level, where it is not known."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar

from .._errors import AccuracyError, InputError
from .._groups.base import Group
from .._model import Model
from .._observations import Observations, as_observations
from .._types import Array
from .estimate import estimate_quietly


def estimate_sigma(y: ArrayLike | Observations, group: Group) -> float:
    """The σ that maximizes the likelihood together with the signal.

    Under shifts, observations that have each had their mean removed are recognized.
    """
    observations = as_observations(y, group.dimension)
    guess, silent_axes = rough_sigma(observations, group)
    best: tuple[float, Array | None] = (-math.inf, None)

    def loss(log_ratio: float) -> float:
        nonlocal best
        model = Model(group, guess * math.exp(log_ratio))
        fit = estimate_quietly(observations, model, "mle", start=best[1])
        value = fit.log_likelihood + silent_axes * observations.n * log_ratio
        best = max(best, (value, fit.theta), key=lambda pair: pair[0])
        return -value

    # Brent's tolerance is relative, so the variable is kept near 1.
    precision = 0.05 / math.sqrt(observations.n * group.dimension)
    result = minimize_scalar(lambda t: loss(t - 1), bracket=(1, 0.98), options={"xtol": precision})
    if not result.success:
        raise AccuracyError("the likelihood has no clear maximum in sigma; give sigma")
    return guess * math.exp(result.x - 1)


def rough_sigma(observations: Observations, group: Group) -> tuple[float, int]:
    """A first guess at σ, and the number of axes from which centring has removed the noise."""
    observations.require_variation()
    p, rule = group.dimension, group.quadrature
    if observations.n < 3:
        raise InputError(f"sigma cannot be estimated from {observations.n} observations; give it")
    y = np.concatenate(list(observations.blocks(stop=max(1000, 2**20 // p))))
    observations.require_finite(np.vdot(y, y))
    y = y - rule.average(y.mean(axis=0))
    # The group keeps norms, so E‖y‖² = ‖θ‖² + pσ² and Var ‖y‖² = 4σ²‖θ‖² + 2pσ⁴.
    squares = np.vecdot(y, y)
    spread = float((squares / squares.mean()).var())
    from_norms = float(squares.mean()) * spread / 2 / (1 + math.sqrt(max(0, 1 - p * spread / 2)))
    # Along an axis that the group fixes there is noise alone.
    axis = rule.average(np.random.default_rng(0).standard_normal(p))
    along_axis = float((y @ axis).var() / (axis @ axis)) if axis @ axis > 1e-20 else 0.0
    if max(from_norms, along_axis) < 1e-20 * squares.mean():
        raise InputError(
            "sigma cannot be estimated: the observations all have one mean and one norm, so they "
            "are free of noise or were normalized; give sigma"
        )
    if along_axis > 0.01 * from_norms:
        return math.sqrt(along_axis), 0
    fixed_axes = round(sum(rule.average(np.eye(1, p, i)[0])[i] for i in range(p)))
    return math.sqrt(from_norms), fixed_axes
