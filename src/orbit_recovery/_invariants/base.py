"""What estimating and inverting moments needs from a choice of coordinates."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from .._types import Array


class Invariants(ABC):
    """A flat real vector that determines the moment tensors T_1…T_order.

    Moments are matched in an orthonormal basis of the subclass's choice; ``u`` is a signal's
    coordinates in it.
    """

    order: int
    #: The tensor that each entry belongs to.
    degrees: Array

    @abstractmethod
    def sums(self, blocks: Iterable[Array]) -> Array:
        """The entries' raw products, summed over blocks of observations."""

    @abstractmethod
    def debias(self, means: Array, sigma: float) -> Array:
        """Means of raw products turned into means of Hermite tensors, which are unbiased."""

    @abstractmethod
    def tensor(self, values: Array, degree: int) -> Array:
        """T_degree, with all of its entries."""

    @abstractmethod
    def linearize(self, u: Array) -> tuple[Array, Array | csr_array]:
        """The entries of a signal, and their Jacobian."""

    @abstractmethod
    def precisions(self, values: Array) -> Array:
        """About 1/variance of each entry from one observation at σ = 1; zero leaves it out."""

    @abstractmethod
    def starts(self, values: Array, n: int, rng: np.random.Generator) -> Iterator[Array]:
        """Endless guesses at ``u``, given the entries from ``n`` observations at σ = 1."""

    def sparse_starts(
        self, values: Array, n: int, sparsity: int, rng: np.random.Generator
    ) -> list[Array]:
        """Sparse signals with these first two moments, where a solver for them is known."""
        return []

    def centred(self, values: Array) -> tuple[Array | float, Array]:
        """A fixed point c and the entries of θ − c, where a mean would swamp the entries."""
        return 0.0, values

    def signal(self, u: Array) -> Array:
        return u

    def coordinates(self, signal: Array) -> Array:
        return signal
