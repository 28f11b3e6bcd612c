"""Signals compared up to the group."""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import signal_vector
from .._types import Array
from .base import Group


def align(group: Group, a: ArrayLike, b: ArrayLike) -> Array:
    """``a``, moved by the group element that brings it nearest to ``b``."""
    p = group.dimension
    return group.align(signal_vector(a, p, "a"), signal_vector(b, p, "b"))


def distance(group: Group, a: ArrayLike, b: ArrayLike) -> float:
    """ρ(a, b) = min_g ‖ga − b‖."""
    return float(np.linalg.norm(align(group, a, b) - np.asarray(b)))
