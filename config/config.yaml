# The default run. config/README.md explains every key.

seed: 0

experiments:
  no_symmetry: &scaling
    group: trivial:5
    # Pinned, since tr I⁻¹/σ⁶ varies more than a hundredfold over random signals of this length.
    signal: [0.8, -0.2, 0.1, -0.5, -0.2]
    sigma: {start: 1, stop: 2.5, points: 4}
    theory_sigma: {start: 3.125, stop: 100, points: 11}
    n: {error: 0.1}
    trials: 120
    estimators: [mle, moments]

  cyclic_shifts:
    <<: *scaling
    group: cyclic:5

  # The problem of Bendory, Boumal, Ma, Zhao and Singer (arXiv:1705.00641).
  window_signal:
    group: cyclic:41
    signal: [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
             0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    sigma: {start: 0.01, stop: 10, points: 13}
    n: 1e4
    trials: 20
    estimators: [mle, em, moments, synchronization, oracle]

  random_signal_of_length_8:
    group: cyclic:8
    signal: {family: gaussian, norm: 1}
    sigma: {start: 0.09765625, stop: 100, points: 21}

  second_moments_differ:
    group: cyclic:5
    signal: [0.8, -0.2, 0.1, -0.5, -0.2]
    rival: [0.6, 0.3, -0.1, -0.5, -0.3]
    sigma: {start: 0.78125, stop: 100, points: 15}

  # A reflection keeps the mean and the power spectrum.
  third_moments_differ:
    group: cyclic:5
    signal: [0.7, 0.3, -0.6, -0.1, -0.3]
    rival: [-0.3, -0.1, -0.6, 0.3, 0.7]
    sigma: {start: 0.78125, stop: 100, points: 15}

plots:
  mra_sample_complexity:
    kind: sample_complexity
    experiments: [cyclic_shifts, no_symmetry]
    target_error: 0.1
    asymptotic_sigma: [50, 100]
    slope_tolerance: 0.05
    simulated_slope_tolerance: 0.75
    error_factor: 1.5

  estimator_comparison:
    kind: estimator_comparison
    experiments: [window_signal]
    up_to_sigma: 1
    # A ratio of two 20-trial means has a standard error of 4 to 6%; pooled over σ, of 1.3%.
    pointwise_factor: 1.25
    pooled_factor: 1.1

  fisher_spectrum:
    kind: fisher_spectrum
    experiments: [random_signal_of_length_8]
    asymptotic_sigma: [50, 100]
    slope_tolerance: 0.05

  kl_sandwich:
    kind: kl_sandwich
    experiments: [second_moments_differ, third_moments_differ]
    asymptotic_sigma: [50, 100]
    slope_tolerance: 0.05
    crossing_factor: 1.01
    constant_factor: 1.02
