"""A fit as netCDF variables."""

import numpy as np
import xarray as xr

from .._estimators.fit import Fit

FIT_SCALARS = ("converged", "log_likelihood", "expected_error", "reliable", "message")


def fit_dataset(fit: Fit) -> xr.Dataset:
    dataset = xr.Dataset({name: getattr(fit, name) for name in FIT_SCALARS})
    dataset["theta"] = ("coordinate", fit.theta)
    dataset["candidates"] = (
        ("candidate", "coordinate"),
        np.reshape(fit.candidates, (len(fit.candidates), len(fit.theta))),
    )
    return dataset
