# @package _global_
# For a run with `start_from: compact`: a lower rate, and a short schedule.
defaults:
  - /model/filaments/compact
  - _self_

train:
  learning_rate: 2.0e-3
  epochs: 5
  steps_per_epoch: 300
  cool_down_steps: 1400
