"""The method of moments: invert the invariants, then match them by weighted least squares."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from .._moments import Moments
from .._optimize import Ascent, Point, Stop, ascend, damped_inverse
from .._types import Array
from .fit import Solution
from .search import Optima


class MomentMisfit:
    """Minus half the χ² misfit between a signal's moments and the data's, in units of σ."""

    def __init__(self, moments: Moments) -> None:
        self.moments, self.invariants, self.n = moments, moments.invariants, moments.n
        self.target = moments.values / moments.model.sigma**self.invariants.degrees
        self.weights = self.n * self.invariants.precisions(self.target)

    def evaluate(self, u: Array) -> Point:
        values, jacobian = self.invariants.linearize(u)
        residuals = self.target - values
        weighted = self.weights * residuals
        noise = 1e-15 * float(np.abs(weighted) @ np.abs(self.target))
        return Point(u, -float(weighted @ residuals) / 2, jacobian.T @ weighted, noise)

    def metric(self, u: Array) -> Array:
        """The inverse of the Gauss–Newton curvature."""
        return damped_inverse(self._curvature(self.invariants.linearize(u)[1]), 0.1 * self.n**0.5)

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
            starts = [invariants.coordinates(start)]
        optima.explore(self.climb, starts, enough, invariants.signal)
        return optima

    def is_plausible(self, value: float) -> bool:
        """Whether noise alone could leave this misfit; generous, as the weights are rough."""
        return bool(-2 * value < 3 * np.count_nonzero(self.weights) + 30)

    def expected_error(self, u: Array, rng: np.random.Generator) -> float:
        """The delta method, with the moments' covariance drawn from the fitted model."""
        batches, rows = 64, 32
        values, jacobian = self.invariants.linearize(u)
        group = self.moments.model.group
        z = group.act(group.sample(batches * rows, rng), self.invariants.signal(u))
        z += rng.standard_normal(z.shape)
        pulls = []
        for batch in np.split(z, batches):
            drawn = self.invariants.debias(self.invariants.sums([batch]) / rows, 1.0)
            pulls.append(jacobian.T @ (self.weights * (drawn - values)))
        shifts = np.array(pulls) @ damped_inverse(self._curvature(jacobian), 0)
        return float(np.linalg.norm(shifts) * np.sqrt(rows / batches / self.n))

    def _curvature(self, jacobian: Array | csr_array) -> Array:
        curvature = jacobian.T @ (jacobian * self.weights[:, None])
        return curvature if isinstance(curvature, np.ndarray) else curvature.toarray()


def match_moments(moments: Moments, start: Array | None, rng: np.random.Generator) -> Solution:
    """The best of several matches, or the one that ``start`` leads to."""
    misfit, sigma = MomentMisfit(moments), moments.model.sigma
    optima = misfit.search(rng, None if start is None else start / sigma)
    best = optima.best
    return Solution(
        theta=sigma * best.signal,
        converged=best.ascent.converged,
        expected_error=sigma * misfit.expected_error(best.ascent.point.x, rng),
        candidates=[sigma * signal for signal in optima.rivals()],
        doubt=None
        if misfit.is_plausible(best.value)
        else "no signal was found whose moments match the data's; check sigma and the group",
    )
