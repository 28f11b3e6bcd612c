"""The first stage: an experiment's signal at each of its lengths."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from .._errors import InputError
from .._files.reading import read_signal
from .._memory import require_memory
from .._types import Array
from .arrays import padded
from .seeds import derive_seed

Spec = Sequence[float] | Mapping[str, Any]


def generate_signal(
    *, name: str, seed: int, family: str, sizes: Sequence[int], signals: Mapping[str, Spec]
) -> xr.Dataset:
    """``signals`` maps "theta", and perhaps "phi" for a rival, to how the config gives each."""
    require_memory(2 * len(sizes) * max(sizes), f"the signals of {name}")
    variables = {
        role: (
            ("p", "coordinate"),
            padded([_make(spec, p, derive_seed(seed, name, role, p)) for p in sizes]),
        )
        for role, spec in signals.items()
    }
    return xr.Dataset(
        variables, coords={"p": list(sizes)}, attrs={"experiment": name, "group": family}
    )


def _make(spec: Spec, p: int, seed: int) -> Array:
    if not isinstance(spec, Mapping):
        return np.array(spec, dtype=float)
    if "file" in spec:
        return read_signal(spec["file"], p, variable=spec["variable"])
    signal = np.random.default_rng(seed).standard_normal(p)
    if spec["centred"]:
        if p == 1:
            raise InputError("a centred signal of length 1 is zero")
        signal -= signal.mean()
    return signal if spec["norm"] is None else signal * spec["norm"] / np.linalg.norm(signal)
