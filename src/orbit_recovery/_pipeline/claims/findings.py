"""Claims, their verdicts, and the plotted values that go with them."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

CLAIM_COLUMNS = ("claim", "predicted", "tolerance", "measured", "low", "high", "verdict")
SERIES_COLUMNS = ("experiment", "series", "x", "y", "y_low", "y_high")


class Measured(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, margin: float = 0.0) -> "Measured":
        return cls(float(value), float(value - margin), float(value + margin))

    def excess(self) -> "Measured":
        """The positive part, for a claim that is one-sided."""
        return Measured(*np.maximum(self, 0).tolist())


def verdict(predicted: float, tolerance: float, measured: Measured) -> str:
    least, most = predicted - tolerance, predicted + tolerance
    if least <= measured.low and measured.high <= most:
        return "holds"
    if measured.high < least or measured.low > most:
        return "fails"
    return "inconclusive"


class Findings:
    def __init__(self) -> None:
        self._claims: list[tuple[Any, ...]] = []
        self._rows: list[tuple[Any, ...]] = []

    def claim(self, text: str, predicted: float, tolerance: float, measured: Measured) -> None:
        judged = verdict(predicted, tolerance, measured)
        self._claims.append((text, float(predicted), float(tolerance), *measured, judged))

    def claim_ratio(self, text: str, factor: float, log_ratio: Measured) -> None:
        """That a ratio is within ``factor`` of 1. Logarithms keep the tolerance symmetric."""
        self.claim(text, 0, math.log(factor), log_ratio)

    def series(
        self, experiment: str, name: str, x: ArrayLike, y: ArrayLike, margin: ArrayLike = 0.0
    ) -> None:
        """Values to plot; ``margin`` is half of each one's 95% interval."""
        for a, b, c in zip(*np.broadcast_arrays(x, y, margin), strict=True):
            self._rows.append((experiment, name, float(a), float(b), float(b - c), float(b + c)))

    def to_dataset(self, **attrs: str | float) -> xr.Dataset:
        tables = {
            "statement": pd.DataFrame(self._claims, columns=list(CLAIM_COLUMNS)),
            "row": pd.DataFrame(self._rows, columns=list(SERIES_COLUMNS)),
        }
        variables = {
            column: (dimension, np.array(table[column].tolist()))
            for dimension, table in tables.items()
            for column in table
        }
        return xr.Dataset(variables, attrs=attrs)


def table_of(findings: xr.Dataset, columns: tuple[str, ...]) -> pd.DataFrame:
    return pd.DataFrame({column: findings[column].to_numpy() for column in columns})
