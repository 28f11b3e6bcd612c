"""Maximum likelihood: search on a subset, follow what is found to all the data, then guard."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.linalg

from .._likelihood import Likelihood
from .._model import Model
from .._moments import leading_moments
from .._optimize import Ascent, Stop, ascend
from .._types import Array
from .curvature import TOLERANCE, fisher_metric, likelihood_solution
from .fit import Solution
from .moments import MomentMisfit
from .search import AS_GOOD, Optima, orbit_spacing
from .starts import RandomStarts

_GROWTH = 4
#: Near a well-determined optimum Newton's method needs fewer steps than this.
_SMOOTH_STEPS = 10
_MAX_RESTARTS = 12


def maximize_likelihood(
    likelihood: Likelihood, start: Array | None, rng: np.random.Generator
) -> Solution:
    """The best optimum found from the data alone, or the one that ``start`` leads to."""
    n = likelihood.n
    if start is None:
        optima = _Search(likelihood, rng).run()
    else:
        optima = Optima(likelihood.group, n)
        optima.explore(partial(_climb, likelihood, n), [start])
    best = optima.best.ascent
    exact = ascend(
        likelihood.evaluate,
        partial(fisher_metric, likelihood, count=n),
        best.summit,
        metric=best.metric,
        tolerance=TOLERANCE,
    )
    return likelihood_solution(likelihood, exact.point, exact.converged, rng, optima.rivals())


def _climb(
    likelihood: Likelihood, count: int, start: Array, stop: Stop, tolerance: float = 0.02
) -> Ascent:
    return ascend(
        partial(likelihood.evaluate, count=count, rough=True),
        partial(fisher_metric, likelihood, count=count),
        start,
        tolerance=tolerance,
        stop=stop,
    )


class _Search:
    def __init__(self, likelihood: Likelihood, rng: np.random.Generator) -> None:
        self.likelihood, self.rng, self.group = likelihood, rng, likelihood.group
        self.n, self.p = likelihood.n, likelihood.group.dimension
        self.starts = RandomStarts(likelihood, rng)
        self.energy = self.starts.energy
        #: Whether single observations can be aligned, so that any of them is a good start.
        self.low_noise = self.energy > 1.2 * math.log(len(likelihood.rule.weights))

    def run(self) -> Optima:
        optima, looseness = self._on_subset()
        rugged = optima.n == self.n and looseness > 0.6
        while optima.n < self.n:
            optima = self._follow(optima)
            rugged = optima.best.ascent.steps > _SMOOTH_STEPS
        if rugged:
            optima.explore(
                partial(self._climb_from_afar, self.n),
                self._restarts(optima),
                lambda climbs: climbs >= min(_MAX_RESTARTS, 3 + 3 * len(optima.found)),
            )
        return optima

    def _on_subset(self) -> tuple[Optima, float]:
        """Search the fewest observations that pin the signal down, or all of them."""
        # With the energy spread evenly, an observation tells about p·snr³ of each phase.
        wanted = 700 + 4 * self.p + 60 / (self.p * (self.energy / self.p) ** 3)
        starts = [self.starts.draw()]
        while True:
            count = self.n if 2 * wanted > self.n else int(wanted)
            optima = Optima(self.group, count)
            if not self.low_noise:
                starts = self._moment_matches(count)
            optima.explore(partial(self._climb_from_afar, count), starts)
            looseness = self._looseness(optima)
            if looseness < 1 or count == self.n:
                break
            wanted, starts = count * min(max(3, 2 * looseness**2), 25), [optima.best.signal]
        if self.low_noise:
            optima.explore(
                partial(self._climb_from_afar, count),
                (self.starts.draw() for _ in range(_MAX_RESTARTS)),
                lambda _: optima.best.visits >= 2,
                within=self.p / 4,
            )
        return optima, looseness

    def _follow(self, optima: Optima) -> Optima:
        """Refit on more observations every optimum that they could still favour."""
        count = self.n
        while count > 2 * _GROWTH * optima.n:
            count //= _GROWTH
        floor = optima.best.value - 4 * AS_GOOD
        contenders = [other.ascent.summit for other in optima.found if other.value > floor]
        # A lone contender needs no exact value: a Newton step or two will do for the next stage.
        passing = len(contenders) == 1 and count < self.n
        tolerance = self.p if passing else 0.05
        followed = Optima(self.group, count)
        followed.explore(partial(_climb, self.likelihood, count, tolerance=tolerance), contenders)
        return followed

    def _climb_from_afar(self, count: int, start: Array, stop: Stop) -> Ascent:
        if self.low_noise:  # EM's own metric costs nothing, and is nearly right
            objective = partial(self.likelihood.evaluate, count=count, rough=True)
            start = ascend(
                objective,
                lambda _: np.eye(self.p) / count,
                start,
                tolerance=1,
                max_steps=60,
                stop=stop,
            ).summit
        return _climb(self.likelihood, count, start, stop)

    def _moment_matches(self, count: int) -> list[Array]:
        """At high noise the moments' misfit has the likelihood's optima, and costs far less."""
        likelihood, model = self.likelihood, Model(self.group, self.likelihood.sigma)
        moments = leading_moments(likelihood.observations, model, self.group.moment_order, count)
        misfit = MomentMisfit(moments)
        return misfit.contenders(misfit.search(self.rng), likelihood)

    def _restarts(self, optima: Optima) -> Iterator[Array]:
        """Random starts, and jumps from the best along its least determined direction."""
        while True:
            yield self.starts.draw()
            yield self.starts.draw()
            kick = self.rng.choice([-1, 1]) * self.rng.uniform(3, 8)
            yield optima.best.signal + kick * self._errors(optima)[1]

    def _looseness(self, optima: Optima) -> float:
        """The sampling error against the landscape's scales. Above 1 the optimum may be noise."""
        x = optima.best.signal
        error, largest = self._errors(optima)
        size = float(np.linalg.norm(x - self.likelihood.rule.average(x)))
        spacing = orbit_spacing(self.group, x)
        if math.isinf(spacing):  # the group does not move this signal
            return 0.0
        return max(error / (0.3 * size), float(np.linalg.norm(largest)) / (0.15 * spacing))

    def _errors(self, optima: Optima) -> tuple[float, Array]:
        """The best optimum's standard error in all, and as a vector where it is largest."""
        covariance = fisher_metric(self.likelihood, optima.best.signal, optima.n)
        variance, axis = scipy.linalg.eigh(covariance, subset_by_index=[self.p - 1] * 2)
        return math.sqrt(np.trace(covariance)), math.sqrt(variance[0]) * axis[:, 0]
