"""Signals from the way that a config gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._errors import InputError
from .._memory import require_memory
from .._sparse.families import random_signal
from .._types import Array
from .seeds import derive_seed

Spec = Sequence[float] | Mapping[str, Any] | str


def make_signals(
    *, name: str, seed: int, variants: Sequence[tuple[int, int]], signals: Mapping[str, Spec]
) -> dict[str, list[Array]]:
    """For each role, "theta" first, the signal at each (p, s)."""
    require_memory(4 * len(variants) * max(variants)[0], f"the signals of {name}")
    made: dict[str, list[Array]] = {}
    for role, spec in signals.items():
        if spec == "reflection":
            made[role] = [theta[::-1] for theta in made["theta"]]
        else:
            made[role] = [
                _make(spec, p, s, derive_seed(seed, name, role, p, s)) for p, s in variants
            ]
    return made


def _make(spec: Spec, p: int, s: int, seed: int) -> Array:
    if not isinstance(spec, Mapping):
        return np.array(spec, dtype=float)
    if "file" in spec:
        from .._files.reading import read_signal  # slow to import, and this runs at every start

        return read_signal(spec["file"], p, variable=spec["variable"])
    sparsity = s if s in spec["sparsity"] else next(iter(spec["sparsity"]), None)
    signal = random_signal(spec["family"], p, sparsity, magnitudes=spec["magnitudes"], seed=seed)
    if spec["centred"]:
        if p == 1:
            raise InputError("a centred signal of length 1 is zero")
        signal -= signal.mean()
    return signal if spec["norm"] is None else signal * spec["norm"] / np.linalg.norm(signal)
