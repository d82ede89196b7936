# @package _global_
# The paper gives 200 epochs of 5,000 images. Its other settings are lost, so these are DCGAN's.
defaults:
  - /train/clouds/scored
  - _self_

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 2.0e-4
  momentum: 0.5
  batch_size: 128
  epochs: 200
  steps_per_epoch: 39
  cool_down_steps: 600  # ours
  device: auto
  precision: 32-true
  task:
    _target_: skysea.clouds.synthesis.Generation
    collapsed_below: 0.15
    diverged_beyond: 1.5

# Short schedules need a higher rate. In `laptop`, each model sets its steps to take about as long as DCGAN.
# `smoke` lets its untrained generators pass, so that every stage runs.
scale:
  smoke:
    train: {batch_size: 5/64, epochs: 1/200, steps_per_epoch: 2/13, task: {collapsed_below: 0, diverged_beyond: 100}}
  quick:
    train: {learning_rate: 5, batch_size: 15/64, epochs: 1/100, steps_per_epoch: 50/13, cool_down_steps: 1/4}
  laptop:
    train: {learning_rate: 5, batch_size: 15/64, epochs: 1/50}
