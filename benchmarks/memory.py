"""The peak memory of a fit to 10⁸ simulated observations, which would fill 6.4 GB."""

import resource
import sys

from cases import gaussian, timed
from threadpoolctl import threadpool_limits

import orbit_recovery as orb

P, SIGMA, N = 8, 3, 10**8

model, theta, estimate = orb.Model(orb.Cyclic(P), SIGMA), gaussian(P, 0), orb.estimate
with threadpool_limits(1):
    seconds, fit = timed(lambda: estimate(model.stream(theta, N), model))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
    1 if sys.platform == "darwin" else 1024
)
print(f"peak memory {peak / 1e9:.2f} GB, {peak / (8 * P * N):.1%} of the data; {seconds:.0f} s")
error = orb.distance(model.group, fit.theta, theta)
print(f"{fit.message}; error {error:.4f}, expected {fit.expected_error:.4f}")
