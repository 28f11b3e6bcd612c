"""Expectation–maximization from one start, extrapolated by SQUAREM.

An EM step is x + gradient/n. At high noise it is tiny long before the optimum, so EM stops on what
a Newton step would gain, never on the size of its own step.
"""

import math
from functools import partial

import numpy as np

from .._likelihood import Likelihood
from .._types import Array
from .curvature import TOLERANCE, fisher_metric, likelihood_solution
from .fit import Solution
from .starts import RandomStarts

_MAX_CYCLES = 3000


def expectation_maximization(
    likelihood: Likelihood, start: Array | None, rng: np.random.Generator
) -> Solution:
    n, evaluate = likelihood.n, partial(likelihood.evaluate, rough=True)
    point = evaluate(RandomStarts(likelihood, rng).draw() if start is None else start)
    longest, next_refresh, converged = 4.0, 0, False
    for cycle in range(_MAX_CYCLES):
        if cycle >= next_refresh:
            metric, next_refresh = fisher_metric(likelihood, point.x, n), 2 * cycle + 1
        if converged := bool(point.gradient @ metric @ point.gradient < 2 * TOLERANCE):
            break
        step = point.gradient / n
        plain = evaluate(point.x + step)
        bend = plain.gradient / n - step
        # Varadhan and Roland's step length; 1 gives two plain steps.
        ratio = math.sqrt(float(step @ step) / max(float(bend @ bend), 1e-200))
        length = min(max(ratio, 1), longest)
        leap = evaluate(point.x + 2 * length * step + length**2 * bend)
        landed = evaluate(leap.x + leap.gradient / n)
        if landed.value >= plain.value - plain.noise:
            point, longest = landed, max(longest, 4 * length)
        else:
            point, longest = plain, max(1, length / 4)
    exact = likelihood.evaluate(point.x + point.gradient / n)
    return likelihood_solution(likelihood, exact, converged, rng)
