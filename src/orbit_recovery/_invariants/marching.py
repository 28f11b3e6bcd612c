"""Bispectrum inversion: Fourier phases fixed one frequency at a time, by beam search."""

from collections.abc import Iterator

import numpy as np

from .._types import Array

_CHAINS = 3
_BEAM = 8
_GRID = 32


def march_phases(
    p: int,
    frequencies: Array,
    multiples: Array,
    coefficients: Array,
    amplitudes: Array,
    rng: np.random.Generator,
) -> Array:
    """A few sets of phases φ_0…φ_{p//2}, best first, that make the following sum large.

    Re Σ_t coefficients[t] · exp(−i Σ_j multiples[j, t] · φ[frequencies[j, t]])

    Independent beams begin at different fractions of a shift, which only the triples that wrap
    around p tell apart. Keeping several phases in each beam settles the sign choices that
    reflections leave open.
    """
    phases = np.zeros((_CHAINS, _BEAM, p // 2 + 1))
    totals = np.zeros((_CHAINS, _BEAM))
    chains = np.arange(_CHAINS)[:, None]
    circle = 2 * np.pi * np.arange(_GRID) / _GRID
    for k, terms in _schedule(frequencies, np.abs(coefficients), amplitudes[: p // 2 + 1], rng):
        grid = np.array([0, np.pi]) if 2 * k == p else circle + rng.uniform(0, circle[1])
        involved, signs = frequencies[:, terms], multiples[:, terms]
        known = (phases[:, :, involved] * signs).sum(axis=2)  # φ_k is still zero
        turns = np.exp(-1j * np.multiply.outer((signs * (involved == k)).sum(axis=0), grid))
        gains = ((coefficients[terms] * np.exp(-1j * known)) @ turns).real
        gains += 1e-6 * rng.random(gains.shape)  # ties are broken at random
        if len(grid) > 2:  # neighbours of a peak would crowd out other peaks
            ring = np.concatenate([gains[..., -1:], gains, gains[..., :1]], axis=2)
            gains[(gains < ring[..., :-2]) | (gains < ring[..., 2:])] = -np.inf
        extended = (totals[:, :, None] + gains).reshape(_CHAINS, -1)
        best = np.argpartition(-extended, _BEAM - 1, axis=1)[:, :_BEAM]
        parents, choices = np.divmod(best, len(grid))
        phases, totals = phases[chains, parents], extended[chains, best]
        phases[:, :, k] = grid[choices]
    winners = phases[chains[:, 0], totals.argmax(axis=1)]
    return np.asarray(winners[np.argsort(-totals.max(axis=1))])


def _schedule(
    frequencies: Array, strengths: Array, amplitudes: Array, rng: np.random.Generator
) -> Iterator[tuple[int, Array]]:
    """Each frequency with the terms that it completes; the best supported goes next."""
    by_frequency = np.argsort(frequencies.ravel(), kind="stable")
    bounds = np.searchsorted(frequencies.ravel()[by_frequency], np.arange(len(amplitudes) + 1))
    waiting = np.arange(len(amplitudes)) > 0
    support = 1e-9 * amplitudes / amplitudes.max() * rng.uniform(0.5, 1, len(amplitudes))
    while waiting.any():
        k = int(np.where(waiting, support, -1).argmax())
        waiting[k] = False
        terms = np.unique(by_frequency[bounds[k] : bounds[k + 1]] % len(strengths))
        open_ends = frequencies[:, terms] * waiting[frequencies[:, terms]]
        last = open_ends.max(axis=0)
        yield k, terms[last == 0]
        one_left = ((open_ends == last) | (open_ends == 0)).all(axis=0)
        support += np.bincount(last, strengths[terms] * one_left, len(support))
