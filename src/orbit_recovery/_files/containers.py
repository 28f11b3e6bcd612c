"""The numeric arrays in a .mat, .npy, .npz or .nc file, listed before any is loaded."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io

from .._errors import InputError
from .._types import Array

_MATLAB_NUMBERS = {"double", "single"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class Variable(NamedTuple):
    shape: tuple[int, ...]
    load: Callable[[], Array]
    #: Whether ``load`` leaves the data on disk.
    mapped: bool = False


Variables = dict[str, Variable]


@contextmanager
def _open_npy(path: Path) -> Iterator[Variables]:
    with path.open("rb") as file:
        shape = _npy_shape(file)
    yield {path.stem: Variable(shape, lambda: np.load(path, mmap_mode="r"), mapped=True)}


@contextmanager
def _open_npz(path: Path) -> Iterator[Variables]:
    with np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as archive:
        assert archive.zip is not None
        yield {
            name: Variable(
                _npy_shape(archive.zip.open(f"{name}.npy")), partial(archive.__getitem__, name)
            )
            for name in archive.files
        }


def _npy_shape(file: Any) -> tuple[int, ...]:
    major, _ = np.lib.format.read_magic(file)
    read = (
        np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = read(file)
    if dtype.hasobject and len(shape) == 1:
        raise InputError("the array holds Python objects, as ragged rows do, and not numbers")
    return shape


@contextmanager
def _open_mat(path: Path) -> Iterator[Variables]:
    with path.open("rb") as file:
        if file.read(1) == b"#":
            raise InputError("this is Octave's text format; save it with save('-v7', ...)")
    if scipy.io.matlab.matfile_version(path)[0] == 2:
        with _open_mat_73(path) as variables:
            yield variables
        return

    def load(name: str) -> Array:
        return np.asarray(scipy.io.loadmat(path, variable_names=[name])[name])

    yield {
        name: Variable(shape, partial(load, name))
        for name, shape, kind in scipy.io.whosmat(path)
        if kind in _MATLAB_NUMBERS
    }


@contextmanager
def _open_mat_73(path: Path) -> Iterator[Variables]:
    import h5py

    def load(dataset: Any) -> Array:
        if dataset.dtype.names == ("real", "imag"):
            raise InputError("the data are complex, and the model is real")
        return np.asarray(dataset[()]).T

    def is_numeric(item: Any) -> bool:
        kind = np.bytes_(item.attrs.get("MATLAB_class", "double")).decode()
        return isinstance(item, h5py.Dataset) and kind in _MATLAB_NUMBERS

    # MATLAB stores the axes in reverse, and an empty array as the list of its dimensions.
    with h5py.File(path, "r") as file:
        yield {
            name: Variable(
                (0, 0) if item.attrs.get("MATLAB_empty") else item.shape[::-1], partial(load, item)
            )
            for name, item in file.items()
            if is_numeric(item)
        }


@contextmanager
def _open_netcdf(path: Path) -> Iterator[Variables]:
    import netCDF4

    def load(variable: Any) -> Array:
        if variable.dtype.names:
            raise InputError("the data are complex, and the model is real")
        values = variable[...]
        if np.ma.is_masked(values):
            raise InputError("the data have missing or non-finite values")
        return np.asarray(values)

    with netCDF4.Dataset(path) as file:
        yield {
            name: Variable(variable.shape, partial(load, variable))
            for name, variable in file.variables.items()
            if name not in file.dimensions and variable.dtype is not str
        }


OPENERS: dict[str, Callable[[Path], AbstractContextManager[Variables]]] = {
    ".mat": _open_mat,
    ".npy": _open_npy,
    ".npz": _open_npz,
    ".nc": _open_netcdf,
    ".nc4": _open_netcdf,
}
