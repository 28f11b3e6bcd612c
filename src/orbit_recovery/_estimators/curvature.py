"""What the Fisher information says about a fit: where to step, and how far off it is."""

import math
from collections.abc import Sequence

import numpy as np

from .._likelihood import Likelihood
from .._observations import SimulatedObservations
from .._optimize import Point, damped_inverse
from .._types import Array
from .fit import Solution

#: A fit has converged when a Newton step would add less than this to the log-likelihood.
TOLERANCE = 5e-3


def fisher_metric(likelihood: Likelihood, x: Array, count: int) -> Array:
    """About the inverse Hessian of the first ``count`` observations, from a few scores."""
    p = len(x)
    information = likelihood.information(x, min(count, max(500 + 8 * p, min(count // 3, 200 * p))))
    # The Hessian fluctuates by about √count, which matters where the scores nearly vanish.
    return damped_inverse(count * information, 0.1 * math.sqrt(count))


def likelihood_solution(
    likelihood: Likelihood,
    point: Point,
    at_maximum: bool,
    rng: np.random.Generator,
    rivals: Sequence[tuple[Array, float]] = (),
) -> Solution:
    """Report an exactly evaluated point.

    Its squared error is the MLE's, tr I⁻¹/n, plus the square of the Newton step to the MLE.
    """
    point = likelihood.settle_fixed_part(point)
    n, p = likelihood.n, len(point.x)
    fixed = likelihood.rule.average(point.x)
    moving = point.x - fixed
    # A fit to noise is too large, and the information at it too great. The data's own energy is
    # unbiased, so the fit is shrunk to that first.
    size = float(np.linalg.norm(moving))
    supported = math.sqrt(max(likelihood.energy / n - p - float(fixed @ fixed), 0))
    x = fixed + moving * (supported / size if supported < size else 1)
    count, source = 4000 + 16 * p, likelihood
    if n < count:
        draws = SimulatedObservations(likelihood.group, 1.0, x, count, int(rng.integers(2**63)))
        source = Likelihood(likelihood.group, 1.0, draws)
        x = source.standardize(x)
    covariance = damped_inverse(n * source.information(x, count), 0)
    step = covariance @ point.gradient
    variance = float(np.trace(covariance))
    return Solution(
        theta=likelihood.signal(point.x),
        converged=at_maximum,
        expected_error=likelihood.sigma * math.sqrt(variance + (0 if at_maximum else step @ step)),
        log_likelihood=likelihood.total(point),
        evidence=likelihood.evidence(point),
        rivals=[(likelihood.signal(rival), odds) for rival, odds in rivals],
    )
