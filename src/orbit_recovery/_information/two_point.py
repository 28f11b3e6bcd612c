"""Le Cam's two-point lower bound."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._checks import whole_number
from .._errors import AccuracyError
from .._groups.distance import UpTo, distance
from .._model import Model
from .._subspaces import orthonormal_basis
from .._types import Array, Seed
from .divergences import kl_divergence
from .fisher import fisher_information


@dataclass(frozen=True, eq=False)
class TwoPointBound:
    """Every estimator has an expected distance of at least ``value`` at θ or at ``rival``."""

    value: float
    rival: Array


def two_point_bound(
    model: Model,
    theta: ArrayLike,
    n: int,
    subspace: ArrayLike | None = None,
    *,
    up_to: UpTo = None,
    seed: Seed = 0,
) -> TwoPointBound:
    """(ρ/4)(1 − √(n·KL/2)), for a rival near θ along the subspace's least informative direction.

    Where KL is quadratic the best step is 1/√(nλ), and the bound is an eighth of it.
    """
    signal, n = model.signal(theta), whole_number(n, "n")
    basis = None if subspace is None else orthonormal_basis(subspace, len(signal))
    fisher = fisher_information(model, signal, basis, rtol=0.02, seed=seed)
    if not fisher.resolved.all():
        raise AccuracyError("the Fisher information is singular here, so no local bound is set")
    weakest = fisher.eigenvectors[:, -1] if basis is None else basis @ fisher.eigenvectors[:, -1]
    rival = signal + weakest / math.sqrt(n * fisher.eigenvalues[-1])
    kl = kl_divergence(model, signal, rival, seed=seed)
    slack = 1 - np.sqrt(n * (kl.value + kl.error) / 2)
    return TwoPointBound(distance(model.group, signal, rival, up_to) / 4 * max(0.0, slack), rival)
