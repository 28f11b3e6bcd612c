"""The method of moments: invert the invariants, then match them by weighted least squares."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from .._likelihood import Likelihood
from .._moments import Moments
from .._optimize import Ascent, Point, Stop, ascend, damped_inverse
from .._types import Array
from .curvature import ridge
from .fit import Solution
from .search import AS_GOOD, Optima


class MomentMisfit:
    """Minus half the χ² misfit between a signal's moments and the data's, in units of σ."""

    def __init__(self, moments: Moments) -> None:
        self.moments, self.invariants, self.n = moments, moments.invariants, moments.n
        scaled = moments.values / moments.model.sigma**self.invariants.degrees
        self._centre, self.target = self.invariants.centred(scaled)
        self.weights = self.n * self.invariants.precisions(self.target)

    def signal(self, x: Array) -> Array:
        """A match in the data's units."""
        return np.asarray(self.moments.model.sigma * (x + self._centre))

    def coordinates(self, theta: Array) -> Array:
        return self.invariants.coordinates(theta / self.moments.model.sigma - self._centre)

    def contenders(self, optima: Optima, likelihood: Likelihood) -> list[Array]:
        """The few matches that the likelihood might prefer, as starts for it."""
        floor = 2 * optima.best.value - 4 * AS_GOOD
        close = [match.signal for match in optima.found if match.value >= floor]
        return [likelihood.standardize(self.signal(x)) for x in close[:3]]

    def evaluate(self, u: Array) -> Point:
        values, jacobian = self.invariants.linearize(u)
        residuals = self.target - values
        weighted = self.weights * residuals
        noise = 1e-15 * float(np.abs(weighted) @ np.abs(self.target))
        return Point(u, -float(weighted @ residuals) / 2, jacobian.T @ weighted, noise)

    def curvature(self, u: Array) -> Array:
        """The Gauss–Newton matrix."""
        return self._curvature(self.invariants.linearize(u)[1])

    def metric(self, u: Array) -> Array:
        return damped_inverse(self.curvature(u), ridge(self.n))

    def climb(self, start: Array, stop: Stop) -> Ascent:
        return ascend(self.evaluate, self.metric, start, tolerance=1e-3, stop=stop)

    def search(self, rng: np.random.Generator, start: Array | None = None) -> Optima:
        invariants, optima = self.invariants, Optima(self.moments.model.group, self.n)

        def enough(climbs: int) -> bool:
            if not self.is_plausible(optima.best.value):
                return climbs >= 64
            return climbs >= min(16, 2 + 4 * len(optima.found))

        if start is None:
            starts: Iterable[Array] = invariants.starts(self.target, self.n, rng)
        else:
            starts = [self.coordinates(start)]
        optima.explore(self.climb, starts, enough, invariants.signal)
        return optima

    def is_plausible(self, value: float) -> bool:
        """Whether noise alone could leave this misfit; generous, as the weights are rough."""
        return bool(-2 * value < 3 * np.count_nonzero(self.weights) + 30)

    def expected_error(self, x: Array, rng: np.random.Generator) -> float:
        """The delta method, with the moments' covariance drawn from the fitted model."""
        batches, rows = 64, 32
        values, jacobian = self.invariants.linearize(self.invariants.coordinates(x))
        group, curvature = self.moments.model.group, self._curvature(jacobian)
        if np.linalg.matrix_rank(curvature, hermitian=True) < len(x):
            return math.inf
        z = group.act(group.sample(batches * rows, rng), x)
        z += rng.standard_normal(z.shape)
        pulls = []
        for batch in np.split(z, batches):
            drawn = self.invariants.debias(self.invariants.sums([batch]) / rows, 1.0)
            pulls.append(jacobian.T @ (self.weights * (drawn - values)))
        shifts = np.array(pulls) @ damped_inverse(curvature, 0)
        return float(np.linalg.norm(shifts) * np.sqrt(rows / batches / self.n))

    def _curvature(self, jacobian: Array | csr_array) -> Array:
        curvature = jacobian.T @ (jacobian * self.weights[:, None])
        return curvature if isinstance(curvature, np.ndarray) else curvature.toarray()


def match_moments(
    moments: Moments,
    start: Array | None,
    rng: np.random.Generator,
    likelihood: Likelihood | None = None,
) -> Solution:
    """The best of several matches, or the one that ``start`` leads to.

    Several orbits may share the moments. Where the observations are at hand, they decide.
    """
    misfit, group = MomentMisfit(moments), moments.model.group
    optima = misfit.search(rng, start)
    doubt = None
    if not misfit.is_plausible(optima.best.value):
        doubt = "no signal was found whose moments match the data's; check sigma and the group"
    log_likelihood = evidence = math.nan
    if likelihood is not None:
        optima.rescore(lambda x: likelihood.evaluate(likelihood.standardize(misfit.signal(x))))
        point = optima.best.ascent.point
        log_likelihood = likelihood.total(point)
        evidence = likelihood.evidence(point, log_likelihood)
    error = misfit.expected_error(optima.best.signal, rng)
    if math.isinf(error):
        doubt = f"moments up to order {moments.order} do not determine this signal under {group}"
    return Solution(
        theta=misfit.signal(optima.best.signal),
        converged=optima.best.ascent.converged,
        expected_error=moments.model.sigma * error,
        parameters=group.dimension,
        log_likelihood=log_likelihood,
        evidence=evidence,
        rivals=[(misfit.signal(x), odds) for x, odds in optima.rivals()],
        doubt=doubt,
    )
