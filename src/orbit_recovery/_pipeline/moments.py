"""The moments of every trial in one shard."""

import numpy as np
import xarray as xr

from .._moments import empirical_moments
from .arrays import padded
from .observations import ObservationReader


def estimate_moments(*, observations: str, shard: int, shards: int) -> xr.Dataset:
    reader = ObservationReader(observations)
    result = reader.shard(shard, shards)
    sums, values = [], []
    for point in range(result.sizes["point"]):
        model = reader.model(point)
        trials = [
            empirical_moments(reader.read(point, trial), model, model.group.moment_order)
            for trial in result["trial"].to_numpy()
        ]
        sums.append(np.array([moments.sums for moments in trials]))
        values.append(np.array([moments.values for moments in trials]))
    dimensions = ("point", "trial", "invariant")
    return result.assign(sum=(dimensions, padded(sums)), moment=(dimensions, padded(values)))
