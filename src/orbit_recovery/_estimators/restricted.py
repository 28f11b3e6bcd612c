"""The MLE within a linear subspace, which the group need not preserve."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .._groups.base import Group
from .._likelihood import Likelihood
from .._model import Model
from .._moments import empirical_moments
from .._optimize import Ascent, Point, Stop, ascend, damped_inverse
from .._types import Array
from .curvature import TOLERANCE, fisher_curvature, likelihood_solution, ridge
from .fit import Solution
from .moments import MomentMisfit
from .search import Optima

_MAX_CLIMBS = 48


def climb_within(
    basis: Array,
    objective: Callable[[Array], Point],
    curvature: Callable[[Array], Array],
    count: int,
    start: Array,
    stop: Stop | None = None,
    tolerance: float = 0.02,
) -> Ascent:
    """Ascend from ``start`` along the columns of ``basis``. The point keeps its whole gradient."""

    def metric_at(x: Array) -> Array:
        within = damped_inverse(basis.T @ curvature(x) @ basis, ridge(count))
        return np.asarray(basis @ within @ basis.T)

    return ascend(objective, metric_at, start, tolerance=tolerance, stop=stop)


def climb_likelihood(
    likelihood: Likelihood,
    basis: Array,
    start: Array,
    stop: Stop | None = None,
    *,
    exact: bool = False,
) -> Ascent:
    """The climb on all of the data. ``start`` is first projected onto the subspace."""
    inside = likelihood.standardize(basis @ (basis.T @ likelihood.signal(start)))
    n, tolerance = likelihood.n, TOLERANCE if exact else 0.05
    objective = partial(likelihood.evaluate, rough=not exact)
    curvature = partial(fisher_curvature, likelihood, count=n)
    return climb_within(basis, objective, curvature, n, inside, stop, tolerance)


def restricted_solution(
    likelihood: Likelihood, basis: Array, optima: Optima, rng: np.random.Generator
) -> Solution:
    exact = climb_likelihood(likelihood, basis, optima.best.ascent.summit, exact=True)
    solution = likelihood_solution(
        likelihood, exact.point, exact.converged, rng, optima.rivals(), basis
    )
    return replace(solution, theta=basis @ (basis.T @ solution.theta))


def _squares(rows: Array) -> Array:
    return np.asarray(np.vecdot(rows, rows))


def best_images(group: Group, theta: Array, kept: Callable[[Array], Array], count: int) -> Array:
    """The ``count`` images of θ for which ``kept``, a score for each row, is largest."""
    orbit = group.quadrature.orbit(theta)
    return np.asarray(orbit[np.argsort(-kept(orbit), kind="stable")[:count]])


def maximize_in_subspace(
    likelihood: Likelihood, basis: Array, start: Array | None, rng: np.random.Generator
) -> Solution:
    starts = _moment_matches(likelihood, basis, rng) if start is None else [start]
    optima = Optima(likelihood.group, likelihood.n)
    optima.explore(partial(climb_likelihood, likelihood, basis), starts)
    return restricted_solution(likelihood, basis, optima, rng)


def _moment_matches(
    likelihood: Likelihood, basis: Array, rng: np.random.Generator
) -> Sequence[Array]:
    """The best few optima of the moments' misfit within the subspace."""
    group, sigma, n = likelihood.group, likelihood.sigma, likelihood.n
    moments = empirical_moments(likelihood.observations, Model(group, sigma), group.moment_order)
    misfit, invariants, optima = MomentMisfit(moments), moments.invariants, Optima(group, n)
    axes = np.column_stack([invariants.coordinates(column) for column in basis.T])

    def inside(theta: Array) -> Array:
        return misfit.coordinates(basis @ (basis.T @ theta))

    def guesses() -> Iterator[Array]:
        """Unrestricted signals. They are refined first where random starts stand no chance."""
        if 4 * basis.shape[1] > len(basis) + 8:
            yield from (match.signal for match in misfit.search(rng).found[:3])
        yield from map(invariants.signal, invariants.starts(misfit.target, n, rng))

    def starts() -> Iterator[Array]:
        for theta in map(misfit.signal, guesses()):
            yield from map(
                inside, best_images(group, theta, lambda rows: _squares(rows @ basis), 2)
            )
            random = basis @ rng.standard_normal(basis.shape[1])
            yield inside(random * np.linalg.norm(theta) / np.linalg.norm(random))
            # Signs are what the second moment leaves open, overall and along each stiff axis.
            best = misfit.signal(optima.best.signal)
            stiff = np.linalg.eigh(axes.T @ misfit.curvature(inside(best)) @ axes)[1].T @ basis.T
            flips = [inside(x) for x in (-best, *(best - 2 * (stiff @ best)[:, None] * stiff))]
            yield from sorted(flips, key=lambda u: -misfit.evaluate(u).value)[:2]

    def enough(climbs: int) -> bool:
        is_settled = misfit.is_plausible(optima.best.value) and optima.best.visits >= 2
        return climbs >= _MAX_CLIMBS or (is_settled and climbs >= min(20, 2 + 2 * basis.shape[1]))

    climb = partial(climb_within, axes, misfit.evaluate, misfit.curvature, n)
    optima.explore(climb, starts(), enough, invariants.signal)
    return misfit.contenders(optima, likelihood)
