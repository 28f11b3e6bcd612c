"""A user's observations or signal, from any supported file."""

import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.io.matlab import MatReadError

from .._checks import real_array, signal_vector
from .._errors import InputError, OrbitRecoveryError
from .._memory import require_memory
from .._observations import StoredObservations
from .._types import Array
from .containers import OPENERS, Variable, Variables
from .text import read_table

Layout = Literal["rows", "columns"]

_UNREADABLE = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    MatReadError,
)
_VARIABLE_OPTION = "--variable (variable: in a config)"
_LAYOUT_OPTION = "--observations-in rows or columns (observations_in: in a config)"


class ObservationFile(NamedTuple):
    #: One observation in each row.
    y: Array
    #: The file's own scalar named ``sigma``, if it has one.
    sigma: float | None


def read_observations(
    path: str | Path,
    dimension: int,
    *,
    variable: str | None = None,
    observations_in: Layout | None = None,
) -> ObservationFile:
    """Read observations of length ``dimension`` from .mat, .npy, .npz, .nc or delimited text.

    The length tells which array and which axis are meant. Where it does not, ``variable`` and
    ``observations_in`` must.
    """

    def is_table(shape: tuple[int, ...]) -> bool:
        axes = _long_axes(shape)
        return len(axes) == 1 if dimension == 1 else len(axes) == 2 and dimension in axes

    with _opened(Path(path)) as variables:
        table = _load(variables, variable, is_table, f"observations of length {dimension}")
        if table.ndim != 2:
            table = table.reshape(_long_axes(table.shape)[0], -1)
        y = _in_rows(table, dimension, observations_in)
        observations = StoredObservations(y)
        observations.require_finite([np.vdot(block, block) for block in observations.blocks()])
        observations.require_variation()
        return ObservationFile(y, _stated_sigma(variables))


def read_signal(path: str | Path, dimension: int, *, variable: str | None = None) -> Array:
    """Read one vector of length ``dimension`` from .mat, .npy, .npz, .nc or delimited text."""

    def is_vector(shape: tuple[int, ...]) -> bool:
        return math.prod(shape) == dimension and len(_long_axes(shape)) <= 1

    with _opened(Path(path), one_column=True) as variables:
        values = _load(variables, variable, is_vector, f"a signal of length {dimension}")
        return signal_vector(values.ravel(), dimension, "the signal")


@contextmanager
def _opened(path: Path, *, one_column: bool = False) -> Iterator[Variables]:
    """The file's arrays. Any fault, here or in the caller's block, is reported with the path."""
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            raise InputError("this is a folder" if path.is_dir() else "there is no such file")
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        if suffix in OPENERS:
            with OPENERS[suffix](path) as variables:
                yield variables
        else:
            table = read_table(path, one_column=one_column)
            yield {"the table": Variable(table.shape, lambda: table)}
    except OrbitRecoveryError as error:
        raise type(error)(f"{path}: {error}") from None
    except _UNREADABLE as error:
        raise InputError(f"{path}: cannot be read as a {suffix} file ({error})") from None


def _long_axes(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]


def _load(
    variables: Variables, name: str | None, fits: Callable[[tuple[int, ...]], bool], wanted: str
) -> Array:
    if name is not None:
        if name not in variables:
            raise InputError(f"there is no array named {name!r}; {_describe(variables)}")
        variables = {name: variables[name]}
    fitting = [key for key, variable in variables.items() if fits(variable.shape)]
    if not fitting:
        raise InputError(f"the group needs {wanted}, but {_describe(variables)}")
    if len(fitting) > 1:
        raise InputError(
            f"{' and '.join(fitting)} could each hold {wanted}; choose with {_VARIABLE_OPTION}"
        )
    chosen = variables[fitting[0]]
    if not chosen.mapped:
        require_memory(math.prod(chosen.shape), f"reading {fitting[0]}")
    return real_array(chosen.load(), fitting[0])


def _describe(variables: Variables) -> str:
    def size(shape: tuple[int, ...]) -> str:
        if 0 in shape:
            return "is empty"
        return (
            f"is {' × '.join(map(str, shape))}"
            if len(shape) > 1
            else f"has length {math.prod(shape)}"
        )

    listed = ", ".join(f"{name} {size(variable.shape)}" for name, variable in variables.items())
    return listed or "the file holds no array of numbers"


def _in_rows(table: Array, dimension: int, layout: Layout | None) -> Array:
    rows, columns = table.shape
    if layout not in (None, "rows", "columns"):
        raise InputError(f"observations_in must be rows or columns, not {layout!r}")
    if layout is None and rows == columns:
        raise InputError(
            f"the array is square ({rows} × {columns}), so either axis could hold the "
            f"observations; choose with {_LAYOUT_OPTION}"
        )
    y = table.T if layout == "columns" or (layout is None and rows == dimension) else table
    if y.shape[1] != dimension:
        raise InputError(f"its {layout} have length {y.shape[1]}, but the group needs {dimension}")
    return y


def _stated_sigma(variables: Variables) -> float | None:
    for name, variable in variables.items():
        if name.lower() == "sigma" and math.prod(variable.shape) == 1:
            return float(real_array(variable.load(), name).item())
    return None
