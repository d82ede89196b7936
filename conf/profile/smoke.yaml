# Every kind of model, for a few steps.
source: simulated
seeds: 1
scores_mean_something: false
