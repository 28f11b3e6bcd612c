"""Align, then average. Its bias does not fall with n, so it serves only at low noise."""

from dataclasses import replace

import numpy as np

from .._likelihood import Likelihood
from .._optimize import Point
from .._types import Array
from .curvature import likelihood_solution
from .fit import Solution
from .starts import RandomStarts

_STARTS = 3
_MAX_ROUNDS = 500


def synchronize(likelihood: Likelihood, start: Array | None, rng: np.random.Generator) -> Solution:
    """Alternate between aligning every observation to the average and averaging them."""
    if start is None:
        starts, few = RandomStarts(likelihood, rng), min(likelihood.n, 1000)
        trials = [_alternate(likelihood, starts.draw(), few)[0] for _ in range(_STARTS)]
        start = max(trials, key=lambda point: point.value).x
    point, converged = _alternate(likelihood, start, likelihood.n)
    exact = likelihood.evaluate(point.x + point.gradient / likelihood.n)
    return replace(likelihood_solution(likelihood, exact, False, rng), converged=converged)


def _alternate(likelihood: Likelihood, x: Array, count: int) -> tuple[Point, bool]:
    for _ in range(_MAX_ROUNDS):
        point = likelihood.evaluate(x, count, rough=True, hard=True)
        step = point.gradient / count
        if step @ step < 0.01 * len(x) / count:  # a tenth of the average's own noise
            return point, True
        x = point.x + step
    return point, False
