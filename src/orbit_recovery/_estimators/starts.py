"""Random starting points, from the data alone."""

import math

import numpy as np

from .._likelihood import Likelihood
from .._types import Array


class RandomStarts:
    """Observations picked at random, scaled to the signal's size."""

    def __init__(self, likelihood: Likelihood, rng: np.random.Generator) -> None:
        p = likelihood.group.dimension
        self._sample, self._rng = likelihood.first(max(200, 2**16 // p)), rng
        excess = float(np.vdot(self._sample, self._sample)) / len(self._sample) - p
        #: ‖x‖², or the least that the sample could detect.
        self.energy = max(excess, math.sqrt(2 * p / len(self._sample)))

    def draw(self) -> Array:
        observation = self._sample[self._rng.integers(len(self._sample))]
        direction = observation + 0.1 * self._rng.standard_normal(len(observation))
        return np.asarray(direction * math.sqrt(self.energy) / np.linalg.norm(direction))
