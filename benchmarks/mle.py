"""The MLE against textbook EM, in one process on one thread."""

import argparse
from functools import partial

import baseline
from cases import WINDOW, gaussian, timed
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import orbit_recovery as orb

TARGET_CASES = [
    ("window", 41, 1, 10**4),
    ("window", 41, 1, 10**5),
    ("gaussian", 8, 1.25, 10**5),
    ("gaussian", 128, 0.35, 20_000),
]
OTHER_CASES = [
    ("gaussian", 5, 1, 30_000),
    ("gaussian", 16, 0.7, 50_000),
    ("gaussian", 63, 0.45, 30_000),
    ("gaussian", 300, 0.3, 20_000),
    ("window", 41, 0.3, 30_000),
    ("window", 41, 1.5, 3000),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--other", action="store_true", help="other sizes than the target's")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

estimate, ratios = orb.estimate, []
print("signal      p  sigma       n  baseline s   mle s   ratio  log-likelihood gain")
with threadpool_limits(1):
    for name, p, sigma, n in OTHER_CASES if options.other else TARGET_CASES:
        model = orb.Model(orb.Cyclic(p), sigma)
        y = model.sample(WINDOW if name == "window" else gaussian(p, options.seed), n, options.seed)
        slow, theta = timed(partial(baseline.em, y, sigma))
        fast, fit = timed(partial(estimate, y, model), repeats=3)
        ours, theirs = (baseline.log_likelihood(x, y, sigma) for x in (fit.theta, theta))
        ratios.append(slow / fast)
        times = f"{slow:11.2f} {fast:7.3f} {slow / fast:7.0f}"
        print(f"{name:8} {p:4} {sigma:6} {n:7} {times} {ours - theirs:+20.3f}")
print(f"geometric mean {gmean(ratios):.0f}")
