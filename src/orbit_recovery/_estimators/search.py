"""Climbing from many starts, and keeping count of the distinct optima."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .._groups.base import Group
from .._optimize import Ascent, Point, Stop
from .._types import Array

#: A drop in log-likelihood that the data cannot tell from none: a likelihood ratio of 20.
AS_GOOD = 3.0


def orbit_spacing(group: Group, signal: Array) -> float:
    """The distance to the nearest other point of an orbit, over which the likelihood repeats."""
    rule = group.quadrature
    moving = signal - rule.average(signal)
    squares = 2 * (moving @ moving - rule.overlaps(moving, moving))
    return math.sqrt(squares[squares > 1e-12 * (moving @ moving)].min(initial=math.inf))


@dataclass
class Optimum:
    ascent: Ascent
    signal: Array
    radius: float  # of the ball taken to belong to this optimum
    visits: int = 1

    @property
    def value(self) -> float:
        return self.ascent.point.value


class Optima:
    """Distinct local optima, best first. Signals are in units of σ, from ``n`` observations."""

    def __init__(self, group: Group, n: int) -> None:
        self._group, self.n = group, n
        self.found: list[Optimum] = []

    @property
    def best(self) -> Optimum:
        return self.found[0]

    def explore(
        self,
        climb: Callable[[Array, Stop], Ascent],
        starts: Iterable[Array],
        enough: Callable[[int], bool] = lambda climbs: False,
        signal_of: Callable[[Array], Array] = np.asarray,
        within: float = 0.5,
    ) -> None:
        """Climb from one start after another, until ``enough`` accepts the number of climbs.

        A climb ends early on reaching a known optimum: close to it, and ``within`` its value.
        """

        def reached(point: Point) -> Optimum | None:
            for known in self.found:
                if abs(known.value - point.value) < within + point.noise:
                    moved = self._group.align(signal_of(point.x), known.signal)
                    if np.linalg.norm(moved - known.signal) < known.radius:
                        return known
            return None

        def is_redundant(point: Point) -> bool:
            known = reached(point)
            return known is not None and point.value < known.value + point.noise

        for climbs, start in enumerate(starts, start=1):
            ascent = climb(start, is_redundant)
            signal = signal_of(ascent.point.x)
            if (known := reached(ascent.point)) is None:
                radius = 0.1 * orbit_spacing(self._group, signal) + math.sqrt(len(signal) / self.n)
                self.found.append(Optimum(ascent, signal, radius))
            else:
                known.visits += 1
                if ascent.converged and ascent.point.value > known.value:
                    known.ascent, known.signal = ascent, signal
            self.found.sort(key=lambda optimum: -optimum.value)
            if enough(climbs):
                return

    def contenders(self) -> list[Optimum]:
        """The optima that more data could still favour."""
        return [other for other in self.found if other.value >= self.best.value - 4 * AS_GOOD]

    def rivals(self) -> list[tuple[Array, float]]:
        """The other signals that fit as well as the best, each with its likelihood ratio."""
        drops = ((other.signal, self.best.value - other.value) for other in self.found[1:])
        return [(signal, math.exp(-drop)) for signal, drop in drops if drop < AS_GOOD]

    def rescore(self, evaluate: Callable[[Array], Point]) -> None:
        """Keep the optima that fit as well as the best, and rank them by another objective."""
        self.found = self.found[: 1 + len(self.rivals())]
        for optimum in self.found:
            optimum.ascent = optimum.ascent._replace(point=evaluate(optimum.signal))
        self.found.sort(key=lambda optimum: -optimum.value)
