"""The statistical model."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._checks import positive_number, signal_vector, whole_number
from ._errors import InputError
from ._groups.base import Group
from ._likelihood import Likelihood
from ._observations import Observations, SimulatedObservations, as_observations
from ._types import Array, Seed


@dataclass(frozen=True)
class Model:
    """Y = gθ + σξ, with g drawn from the group's Haar measure and ξ standard Gaussian."""

    group: Group
    sigma: float

    def __post_init__(self) -> None:
        if not isinstance(self.group, Group):
            raise InputError(f"group must be a Group, such as Cyclic(8), not {self.group!r}")
        object.__setattr__(self, "sigma", positive_number(self.sigma, "sigma"))

    def signal(self, theta: ArrayLike, name: str = "theta") -> Array:
        """``theta`` as a checked vector of this model's length."""
        return signal_vector(theta, self.group.dimension, name)

    def sample(self, theta: ArrayLike, n: int, seed: Seed = 0) -> Array:
        """``n`` observations, as the rows of an array."""
        return self.stream(theta, n, seed).to_array()

    def stream(self, theta: ArrayLike, n: int, seed: Seed = 0) -> SimulatedObservations:
        """The observations of ``sample``, regenerated in blocks whenever they are read."""
        return SimulatedObservations(
            self.group, self.sigma, self.signal(theta), whole_number(n, "n"), seed
        )

    def log_likelihood(self, theta: ArrayLike, y: ArrayLike | Observations) -> float:
        """Σ_i log p_θ(y_i), constants included."""
        likelihood = Likelihood(self.group, self.sigma, as_observations(y, self.group.dimension))
        return likelihood.total(likelihood.evaluate(likelihood.standardize(self.signal(theta))))
