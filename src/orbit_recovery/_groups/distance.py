"""Signals compared up to the group."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._checks import signal_vector
from .._errors import InputError
from .._types import Array
from .base import Group

UpTo = str | Sequence[str] | None
_AMBIGUITIES: dict[str, Callable[[Array], Array]] = {"reflection": np.flip, "sign": np.negative}


def align(group: Group, a: ArrayLike, b: ArrayLike, up_to: UpTo = None) -> Array:
    """``a``, moved by the group element that brings it nearest to ``b``.

    ``up_to`` also allows "reflection" (reversing the entries), "sign", or a list of both.
    """
    images, target = (
        [signal_vector(a, group.dimension, "a")],
        signal_vector(b, group.dimension, "b"),
    )
    for name in [up_to] if isinstance(up_to, str) else up_to or ():
        if name not in _AMBIGUITIES:
            raise InputError(f"up_to takes {' and '.join(_AMBIGUITIES)}, not {name!r}")
        images += [_AMBIGUITIES[name](image) for image in images]
    moved = (group.align(image, target) for image in images)
    return min(moved, key=lambda image: float(np.linalg.norm(image - target)))


def distance(group: Group, a: ArrayLike, b: ArrayLike, up_to: UpTo = None) -> float:
    """ρ(a, b) = min_g ‖ga − b‖, with ``up_to`` as for ``align``."""
    return float(np.linalg.norm(align(group, a, b, up_to) - np.asarray(b)))
