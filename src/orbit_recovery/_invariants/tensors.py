"""Moments of any order for any group, as whole tensors."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from .._blocks import split_rows
from .._errors import InputError
from .._memory import require_memory
from .._types import Array
from .base import Invariants

if TYPE_CHECKING:
    from .._groups.base import Quadrature

_MAX_ORDER = 32


class TensorInvariants(Invariants):
    def __init__(self, rule: "Quadrature", order: int) -> None:
        self._rule, self.order = rule, order
        self._p = p = rule.group.dimension
        if order > _MAX_ORDER:
            raise InputError(f"moment tensors go up to order {_MAX_ORDER}, not {order}")
        require_memory(10 * p**order, f"the moment tensor of order {order} in dimension {p}")
        self._orders = range(1, order + 1)
        self.degrees = np.repeat(self._orders, [p**m for m in self._orders])

    def sums(self, blocks: Iterable[Array]) -> Array:
        half = (self.order + 1) // 2
        total = np.zeros(len(self.degrees))
        for chunk in split_rows(blocks, max(16, 2**20 // self._p**half)):
            powers = _row_powers(chunk, half)
            total += np.concatenate(
                [(powers[m // 2].T @ powers[m - m // 2]).ravel() for m in self._orders]
            )
        return total

    def debias(self, means: Array, sigma: float) -> Array:
        hermite = self._convolved(means, -(sigma**2) * np.eye(self._p))
        return np.concatenate([self._group_average(tensor) for tensor in hermite])

    def centred(self, values: Array) -> tuple[Array, Array]:
        mean = self.tensor(values, 1)
        return mean, np.concatenate([tensor.ravel() for tensor in self._convolved(values, -mean)])

    def _convolved(self, values: Array, cumulant: Array) -> Iterator[Array]:
        """The moments after adding a cumulant: a vector shifts them, and −σ²I removes noise.

        Order m is Σ_k (k insertions of the cumulant into a lower moment)/k!, by Horner's rule.
        """
        raw, step = [np.ones(()), *(self.tensor(values, m) for m in self._orders)], cumulant.ndim
        for m in self._orders:
            total = raw[m % step]
            for k in range(m // step, 0, -1):
                total = raw[m - step * (k - 1)] + _insert(cumulant, total) / k
            yield total

    def tensor(self, values: Array, degree: int) -> Array:
        return np.asarray(values[self.degrees == degree]).reshape((self._p,) * degree)

    def linearize(self, u: Array) -> tuple[Array, Array]:
        p, rule = self._p, self._rule
        size = 5 * p ** (self.order + 1) + len(rule.weights) * (p * p + p**self.order)
        require_memory(size, f"matching moments of order {self.order} under {rule.group}")
        powers = _row_powers(rule.orbit(u), self.order - 1)
        matrices = np.stack([rule.orbit(axis) for axis in np.eye(p)], axis=-1)
        weighted = (rule.weights[:, None, None] * matrices).reshape(-1, p * p)
        parts = []
        for m in self._orders:
            last_varied = (powers[m - 1].T @ weighted).reshape((p,) * (m + 1))
            parts.append(sum(np.swapaxes(last_varied, i, m - 1) for i in range(m)))
        jacobian = np.concatenate([np.reshape(part, (-1, p)) for part in parts])
        return jacobian @ u / self.degrees, jacobian  # Euler's identity for homogeneous forms

    def precisions(self, values: Array) -> Array:
        power = max(0.0, np.trace(self.tensor(values, 2)) / self._p) if self.order > 1 else 0.0
        by_degree = [1 / (math.factorial(m) * ((power + 1) ** m - power**m)) for m in self._orders]
        return np.take(by_degree, self.degrees - 1)

    def starts(self, values: Array, n: int, rng: np.random.Generator) -> Iterator[Array]:
        mean = self.tensor(values, 1)
        spread = np.zeros((self._p, 0))
        if self.order > 1:
            variances, axes = np.linalg.eigh(self.tensor(values, 2) - np.outer(mean, mean))
            spread = axes * np.sqrt(np.maximum(variances, 1 / math.sqrt(n)))
        while True:
            yield mean + spread @ rng.standard_normal(spread.shape[1])

    def _group_average(self, tensor: Array) -> Array:
        """The Reynolds operator."""
        rule, total = self._rule, np.zeros(tensor.size)
        for index, weight in enumerate(rule.weights):
            repeated = rule.elements[np.full(tensor.size // self._p, index)]
            moved = tensor
            for _ in range(tensor.ndim):
                moved = rule.group.act(repeated, moved.reshape(-1, self._p)).T
            total += weight * moved.ravel()
        return total


def _row_powers(rows: Array, highest: int) -> list[Array]:
    """Each row's tensor powers 0…highest, flattened."""
    powers = [np.ones((len(rows), 1))]
    for _ in range(highest):
        powers.append((powers[-1][:, :, None] * rows[:, None, :]).reshape(len(rows), -1))
    return powers


def _insert(part: Array, tensor: Array) -> Array:
    """The sum over every choice of axes for ``part`` of its outer product with ``tensor``."""
    outer = np.multiply.outer(part, tensor)
    total = np.zeros_like(outer)
    for axes in combinations(range(outer.ndim), part.ndim):
        total += np.moveaxis(outer, range(part.ndim), axes)
    return total
