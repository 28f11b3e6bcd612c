"""The Fisher information, with every eigenvalue accurate relative to its own size."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._checks import seed_sequence
from .._likelihood import chunk_rows, posterior
from .._memory import require_memory
from .._model import Model
from .._subspaces import orthonormal_basis
from .._types import Array, Seed
from .integration import CONFIDENCE, REPLICATES, integrate, widening


@dataclass(frozen=True, eq=False)
class FisherInformation:
    """I = E[∇log p ∇log pᵀ] for one observation."""

    #: In descending order. Those below round-off are zero, and not ``resolved``.
    eigenvalues: Array
    #: One in each column.
    eigenvectors: Array
    #: Bounds on the eigenvalues' errors that hold with about 99.9% confidence.
    errors: Array
    resolved: Array

    @property
    def matrix(self) -> Array:
        """At high noise its rounding hides the small eigenvalues; use ``eigenvalues`` for those."""
        return np.asarray(self.eigenvectors * self.eigenvalues @ self.eigenvectors.T)

    @property
    def inverse_trace(self) -> float:
        """tr I⁻¹: n times the MLE's mean square error, for large n."""
        return float(np.sum(1 / self.eigenvalues)) if self.resolved.all() else math.inf


def fisher_information(
    model: Model,
    theta: ArrayLike,
    subspace: ArrayLike | None = None,
    *,
    rtol: float = 0.01,
    max_draws: int = 2**26,
    seed: Seed = 0,
) -> FisherInformation:
    """The information at θ, each eigenvalue to ``rtol``, or an ``AccuracyError``.

    With a ``subspace`` of dimension k the matrix is k × k, in that subspace's coordinates.

    The eigenvalues span many orders of magnitude at high noise. So the scores are first whitened by
    the singular values of a pilot sample, and only the well-conditioned remainder is integrated.
    """
    signal, rule = model.signal(theta), model.group.quadrature
    p, variance, width = len(signal), model.sigma**2, widening(len(signal))
    require_memory(100 * p * p + 3 * p * len(rule.weights), f"the Fisher matrix of {model.group}")
    rng = np.random.default_rng(seed_sequence(seed))
    within = None if subspace is None else orthonormal_basis(subspace, p)
    x = (signal - rule.average(signal)) / model.sigma
    templates, orbit = rule.templates(x), rule.orbit(x)
    axes = np.linalg.eigh(orbit.T @ orbit)[1].T[::-1]  # Sobol points are best on the first axes

    def scores_at(noise: Array) -> Array:
        z = rule.prepare(x + noise)
        scores = rule.pull_back(posterior(templates.correlate(z), rule.weights)[0], z) - x
        return np.asarray(scores if within is None else scores @ within)

    pilot_noise = rng.standard_normal((2000 + 10 * p, p))
    pilot = scores_at(pilot_noise)
    _, scales, basis = np.linalg.svd(pilot / math.sqrt(len(pilot)), full_matrices=False)
    floor = 1e-14 * math.sqrt(p) * (1 + float(np.linalg.norm(x)))
    resolved = scales > floor
    rank, whitener = int(resolved.sum()), basis[resolved].T / scales[resolved]
    # The part of the scores that is linear in the noise has a known covariance: a control variate.
    linear = np.linalg.lstsq(pilot_noise, pilot @ whitener)[0]

    def total_of(points: Array) -> Array:
        noise = width * points @ axes
        roots = width ** (p / 2) * np.exp((1 - width**2) / 4 * np.vecdot(points, points))[:, None]
        white, control = roots * (scores_at(noise) @ whitener), roots * (noise @ linear)
        return np.asarray(white.T @ white - control.T @ control)

    def factor(gram: Array) -> Array:
        values, vectors = np.linalg.eigh(gram + linear.T @ linear)
        return np.asarray((vectors * np.sqrt(values.clip(0))).T * scales[resolved])

    def assess(grams: Array, unseen: float) -> tuple[FisherInformation, float]:
        mean = grams.mean(axis=0)
        _, roots, turn = np.linalg.svd(factor(mean))
        # Replicates with random signs mimic the error, including how it splits equal eigenvalues.
        signs = rng.choice([-1, 1], (24, REPLICATES)) / math.sqrt(REPLICATES * (REPLICATES - 1))
        mimics = (mean + np.tensordot(row, grams - mean, 1) for row in signs)
        shifted = np.array([np.linalg.svd(factor(gram), compute_uv=False) for gram in mimics])
        relative = CONFIDENCE * np.sqrt(np.mean(((shifted / roots) ** 2 - 1) ** 2, axis=0)) + unseen
        eigenvalues = np.append(roots**2, np.zeros(len(scales) - rank)) / variance
        errors = np.append(relative * roots**2, np.full(len(scales) - rank, floor**2)) / variance
        eigenvectors = np.vstack([turn @ basis[resolved], basis[~resolved]]).T
        return FisherInformation(eigenvalues, eigenvectors, errors, resolved), float(relative.max())

    return integrate(
        total_of,
        assess,
        dimension=p,
        rows=max(chunk_rows(rule), 256),
        rng=rng,
        rtol=rtol,
        max_draws=max_draws,
        name="the Fisher information",
    )
