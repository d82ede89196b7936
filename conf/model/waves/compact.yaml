# @package _global_
# Our own design and recipe. `laptop` runs it in full.
network:
  _target_: skysea.waves.compact.CompactNet
  widths: [16, 24, 32, 48, 64]

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 1.0e-2
  weight_decay: 0.05
  batch_size: 8
  epochs: 4
  steps_per_epoch: 1000
  warm_up_steps: 50
  cool_down: cosine
  cool_down_steps: 4000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.waves.remix.Remix
    turned: 0.5
    blended: 0.5
    multiple: 2
    validation_images: 265

scale:
  smoke:
    train: {epochs: 1/4, steps_per_epoch: 3/1000, cool_down_steps: 3/4000, task: {validation_images: 1/100}}
  quick:
    train: {epochs: 1/2, steps_per_epoch: 1/5, cool_down_steps: 1/10}
