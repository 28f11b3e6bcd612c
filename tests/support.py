"""Brute-force references that share no code with the package."""

from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp

import orbit_recovery as orb

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_shared_data = pytest.mark.skipif(not SHARED.is_dir(), reason="the ring data are not here")


class Turns(orb.Group):
    """A user's own group: thirds of a turn in the first two coordinates."""

    def __init__(self):
        super().__init__(dimension=3, order=3)
        c, s = np.cos(2 * np.pi / 3), np.sin(2 * np.pi / 3)
        turn = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]])
        self.matrices = np.array([np.eye(3), turn, turn.T])

    def act(self, elements, x, *, inverse=False):
        return (
            np.vecmat(x, self.matrices[elements])
            if inverse
            else np.matvec(self.matrices[elements], x)
        )


def orbit(group, x):
    x = np.asarray(x, dtype=float)
    if isinstance(group, Turns):
        return group.matrices @ x
    sides = {"Trivial": [], "Cyclic": [x], "Dihedral": [x, x[::-1]]}[type(group).__name__]
    return np.array([np.roll(side, k) for side in sides for k in range(len(x))] or [x])


def log_density(group, sigma, theta, y):
    rows = orbit(group, theta)
    squares = np.array([((y - row) ** 2).sum(axis=1) for row in rows])
    volume = len(theta) / 2 * np.log(2 * np.pi * sigma**2)
    return logsumexp(-squares / (2 * sigma**2), axis=0) - np.log(len(rows)) - volume


def moment_tensor(group, theta, m):
    return np.mean([reduce(np.multiply.outer, [row] * m) for row in orbit(group, theta)], axis=0)


def unit(p, seed):
    theta = np.random.default_rng(seed).normal(size=p)
    return theta / np.linalg.norm(theta)


WINDOW = np.r_[np.ones(21), np.zeros(20)]
SMALL_GROUPS = [
    orb.Trivial(3),
    *(orb.Cyclic(p) for p in (1, 2, 3, 6, 7)),
    *(orb.Dihedral(p) for p in (2, 4, 5)),
    Turns(),
]
#: These take the FFT paths.
LARGE_GROUPS = [orb.Cyclic(96), orb.Dihedral(100), orb.Cyclic(401)]
