# Every rule on small inputs, merged over config.yaml. Too few trials for every claim to hold.

results_folder: results/smoke
figures_folder: figures/smoke

experiments:
  no_symmetry: &few
    sigma: [1, 1.5]
    theory_sigma: [50, 100]
    trials: 8
  cyclic_shifts:
    <<: *few
    shards: 2
  window_signal:
    sigma: [0.1, 1]
    trials: 4
  random_signal_of_length_8: &levels
    sigma: [1, 10, 50, 100]
  second_moments_differ: *levels
  third_moments_differ: *levels
