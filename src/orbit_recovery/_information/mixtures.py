"""Two signals' laws as Gaussian mixtures, and where to sample them."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from .._likelihood import posterior
from .._memory import require_memory
from .._model import Model
from .._types import Array
from .integration import widening


class MixturePair:
    """p_θ and p_φ in units of σ, with θ at the origin, on the axes that the orbits span.

    The part that the group fixes is left out. It is a plain Gaussian shift, of squared length
    ``shift``.
    """

    def __init__(self, model: Model, theta: ArrayLike, phi: ArrayLike) -> None:
        first = model.signal(theta)
        difference = (model.group.align(model.signal(phi, "phi"), first) - first) / model.sigma
        self._rule = rule = model.group.quadrature
        self.weights = rule.weights
        require_memory(12 * len(first) * len(rule.weights), f"a divergence under {model.group}")
        fixed = rule.average(difference)
        self.shift = float(fixed @ fixed)
        self._x, delta = (first - rule.average(first)) / model.sigma, difference - fixed
        self.distance = float(np.linalg.norm(delta))
        self.coincide = self.distance <= 1e-15 * math.sqrt(self.shift)
        #: The absolute error of log r, where r is near 1.
        self.roundoff = 2e-16 * self.distance
        if self.coincide:
            return
        moves = rule.orbit(delta)
        size = max(float(np.linalg.norm(self._x)), self.distance)
        both = np.vstack([rule.orbit(self._x) / size, moves / self.distance])
        _, spreads, axes = np.linalg.svd(both, full_matrices=False)
        self._axes = axes[spreads > 1e-12 * spreads[0]]
        self.dimension = len(self._axes)
        self.delta = self._axes @ delta
        self.first = self.centres(np.zeros(self.dimension))
        self._moves = moves @ self._axes.T
        self.second = self.first + self._moves

    def centres(self, point: Array) -> Array:
        """The orbit of a point."""
        orbit = self._rule.orbit(self._x) - self._x + self._rule.orbit(point @ self._axes)
        return np.asarray(orbit @ self._axes.T)

    def log_density(self, centres: Array, u: Array, width: float = 1.0) -> Array:
        """The log of a mixture's density over that of N(0, width²)."""
        return self.posterior(centres / width**2, centres, u)[1]

    def posterior(self, slopes: Array, centres: Array, u: Array) -> tuple[Array, Array]:
        return posterior(slopes @ u.T - np.vecdot(slopes, centres)[:, None] / 2, self.weights)

    def log_first_and_ratio(self, u: Array) -> tuple[Array, Array]:
        """``log_density`` of p_θ, and log(p_φ/p_θ)."""
        ratios, log_first = self.posterior(self.first, self.first, u)
        changes = self._moves @ u.T - np.vecdot(self._moves, self.first + self._moves / 2)[:, None]
        if np.abs(changes).max() > 10:
            return log_first, self.log_density(self.second, u) - log_first
        # Component by component, so that nothing cancels but what has to.
        ratios *= np.expm1(changes, out=changes)
        return log_first, np.log1p(self.weights @ ratios)

    def peak(self) -> tuple[Array, Array, float]:
        """Where one component's square over p_φ peaks, the curvature added there, and log height.

        Its logarithm is concave, so there is one peak. At low noise it holds nearly all of χ².
        """

        def parts(u: Array) -> tuple[float, Array, Array]:
            ratios, logs = self.posterior(self.second, self.second, u[None])
            chances = self.weights * ratios[:, 0]
            mean = chances @ self.second
            covariance = (self.second - mean).T * chances @ (self.second - mean)
            return float(u @ u / 2 + logs[0]), u + mean, covariance

        identity = np.eye(self.dimension)
        found = minimize(  # type: ignore[call-overload]  # the stubs want a Hessian of fixed rank
            lambda u: parts(u)[0],
            np.zeros(self.dimension),
            jac=lambda u: parts(u)[1],
            hess=lambda u: identity + parts(u)[2],
            method="trust-exact",
        )
        return found.x, parts(found.x)[2], -float(found.fun)


class Proposal:
    """Importance sampling for invariant integrands.

    A point stands for its whole orbit, so each component is drawn around one centre but weighed as
    a mixture over the group. Laws that lie apart get components at φ and at the peak of χ².
    """

    def __init__(self, pair: MixturePair, *, at_peak: bool = False) -> None:
        self._pair, self._width = pair, widening(pair.dimension)
        centres = [np.zeros(pair.dimension)]
        #: Narrow components as (centre, axes, standard deviations); a ridge of p_φ pinches a peak.
        self._narrow: list[tuple[Array, Array, Array]] = []
        self.log_peak = 0.0
        if pair.distance > 1:
            centres.append(pair.delta)
            if at_peak:
                peak, curvature, height = pair.peak()
                centres.append(peak)
                self.log_peak = max(0.0, height + math.log(pair.weights.min()))
                bends, axes = np.linalg.eigh(curvature)
                if bends[-1] > 2:
                    self._narrow = [(peak, axes, (1 + bends.clip(0) / k) ** -0.5) for k in (1.5, 4)]
        self._centres = np.array(centres)
        self._orbits = [pair.centres(centre) for centre in centres]

    def sample(self, points: Array) -> tuple[Array, Array]:
        """Log weights under p_θ, and log(p_φ/p_θ), at the images of standard normal points."""
        pair, width = self._pair, self._width
        u = np.vstack(
            [centre + width * points for centre in self._centres]
            + [centre + (points * scales) @ axes.T for centre, axes, scales in self._narrow]
        )
        log_first, log_ratio = pair.log_first_and_ratio(u)
        # Each component gets every point, so the densities are summed and not averaged.
        log_orbits = np.logaddexp.reduce([pair.log_density(c, u, width) for c in self._orbits])
        log_weights = log_first - log_orbits + pair.dimension * math.log(width)
        log_weights -= np.vecdot(u, u) * (1 - width**-2) / 2
        if self._narrow:  # the weights so far are those of the round components alone
            widths = np.full(pair.dimension, width)
            round_ones = np.logaddexp.reduce([_log_normal(u - c, widths) for c in self._centres])
            narrow = [_log_normal((u - c) @ axes, scales) for c, axes, scales in self._narrow]
            log_weights += round_ones - np.logaddexp.reduce([round_ones, *narrow])
        return log_weights, log_ratio


def _log_normal(offsets: Array, scales: Array) -> Array:
    return np.asarray(-np.square(offsets) @ scales**-2 / 2 - np.log(scales).sum())
