"""What a group must supply, and the general forms of everything that it may speed up."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from .._checks import whole_number
from .._invariants.base import Invariants
from .._invariants.tensors import TensorInvariants
from .._memory import require_memory
from .._types import Array


class Group(ABC):
    """A group of orthogonal maps on vectors of length ``dimension``.

    A finite group numbers its elements 0…order−1 and implements ``act``. The other methods have
    general forms, which a subclass may replace by faster ones.
    """

    #: The dimension of a generic orbit.
    orbit_dimension = 0
    #: The order of moments that the method of moments uses.
    moment_order = 3
    #: Where theory gives them: how many Fisher eigenvalues of a generic signal go as σ⁻², σ⁻⁴, ….
    tier_sizes: tuple[int, ...] | None = None

    def __init__(self, dimension: int, order: int) -> None:
        self.dimension = whole_number(dimension, "the group's dimension")
        self.order = whole_number(order, "the group's order")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.dimension})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Group) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> Hashable:
        """Groups of one class are told apart by what some elements do to one generic vector."""
        rng = np.random.default_rng(0)
        images = self.act(self.sample(8, rng), rng.standard_normal(self.dimension))
        return type(self), self.order, images.tobytes()

    @abstractmethod
    def act(self, elements: Array, x: Array, *, inverse: bool = False) -> Array:
        """The (n, p) array of g_i x_i, or of g_i⁻¹ x_i. ``x`` is one vector or n of them."""

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """``n`` elements drawn from Haar measure."""
        return rng.integers(self.order, size=n)

    @cached_property
    def quadrature(self) -> "Quadrature":
        """A rule for averages over the group."""
        return Quadrature(self)

    def align(self, a: Array, b: Array) -> Array:
        """The point of ``a``'s orbit that is nearest to ``b``."""
        rule = self.quadrature
        a_moving, b_moving = a - rule.average(a), b - rule.average(b)
        overlaps = rule.overlaps(a_moving, b_moving)
        # Overlaps resolve distances only to √eps, so near-ties are settled by subtraction.
        slack = 1e-13 * np.linalg.norm(a_moving) * np.linalg.norm(b_moving)
        tied = np.flatnonzero(overlaps >= overlaps.max() - slack) if slack else np.array([0])
        require_memory(2 * len(tied) * self.dimension, f"aligning under {self}")
        moved = self.act(rule.elements[tied], a)
        return np.array(moved[np.linalg.norm(moved - b, axis=1).argmin()])

    @property
    def has_cheap_moments(self) -> bool:
        """Whether matching moments costs less than searching the likelihood."""
        return bool(self.dimension**self.moment_order <= 4000)

    def invariants(self, order: int) -> Invariants:
        """Coordinates for the moment tensors up to ``order``."""
        return TensorInvariants(self.quadrature, order)


class Quadrature:
    """Elements g and weights w_g that average over a group; by default all of a finite one."""

    def __init__(
        self, group: Group, elements: Array | None = None, weights: Array | None = None
    ) -> None:
        self.group = group
        if elements is None:
            require_memory(2 * group.order, f"listing the elements of {group}")
            elements = np.arange(group.order)
        self.elements = elements
        self.weights = np.full(len(elements), 1 / len(elements)) if weights is None else weights

    def orbit(self, theta: Array) -> Array:
        """The rows gθ."""
        require_memory(3 * len(self.weights) * len(theta), f"an orbit of {self.group}")
        return self.group.act(self.elements, theta)

    def adjoint(self, rows: Array) -> Array:
        """Σ_g w_g g⁻¹ rows[g], the adjoint of ``orbit``."""
        return np.asarray(self.weights @ self.group.act(self.elements, rows, inverse=True))

    def average(self, theta: Array) -> Array:
        """E[gθ], the part of θ that the group fixes."""
        return np.asarray(self.weights @ self.orbit(theta))

    def pull_back(self, coefficients: Array, y: Array) -> Array:
        """The rows Σ_g w_g coefficients[g, i] g⁻¹ y_i, from prepared observations."""
        total = np.zeros_like(y)
        for index, row in enumerate(coefficients * self.weights[:, None]):
            repeated = self.elements[np.full(len(y), index)]
            total += row[:, None] * self.group.act(repeated, y, inverse=True)
        return total

    def prepare(self, y: Array) -> Array:
        """Observations in the form that ``Templates`` reads, still one in each row."""
        return y

    def overlaps(self, a: Array, b: Array) -> Array:
        """⟨ga, b⟩ for every g."""
        return self.templates(a).correlate(self.prepare(b[None]))[:, 0]

    def templates(self, theta: Array) -> "Templates":
        return MatrixTemplates(self, theta)


class Templates(ABC):
    """The orbit of one signal, as a linear map on blocks of prepared observations."""

    @abstractmethod
    def correlate(self, y: Array) -> Array:
        """The (elements, observations) array of ⟨gθ, y_i⟩."""

    @abstractmethod
    def collect(self, coefficients: Array, y: Array) -> Array:
        """One block's part of ``adjoint``'s argument; the parts of several blocks add up."""

    @abstractmethod
    def adjoint(self, collected: Array) -> Array:
        """Σ_i Σ_g w_g coefficients[g, i] g⁻¹ y_i over the collected blocks."""


class MatrixTemplates(Templates):
    def __init__(self, rule: Quadrature, theta: Array) -> None:
        self._rule = rule
        self._rows = rule.orbit(theta).astype(theta.dtype, copy=False)

    def correlate(self, y: Array) -> Array:
        return np.asarray(self._rows @ y.T)

    def collect(self, coefficients: Array, y: Array) -> Array:
        return np.asarray(coefficients @ y)

    def adjoint(self, collected: Array) -> Array:
        return self._rule.adjoint(collected)
