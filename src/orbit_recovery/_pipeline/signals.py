"""The first stage: an experiment's signal at each of its lengths and sparsities."""

from collections.abc import Mapping, Sequence

import xarray as xr

from .arrays import padded
from .specs import Spec, make_signals


def generate_signal(
    *,
    name: str,
    seed: int,
    family: str,
    variants: Sequence[tuple[int, int]],
    signals: Mapping[str, Spec],
) -> xr.Dataset:
    """``signals`` maps "theta", and perhaps "phi" for a rival, to how the config gives each."""
    made = make_signals(name=name, seed=seed, variants=variants, signals=signals)
    return xr.Dataset(
        {role: (("signal", "coordinate"), padded(rows)) for role, rows in made.items()},
        coords={key: ("signal", [v[i] for v in variants]) for i, key in enumerate("ps")},
        attrs={"experiment": name, "group": family},
    )
