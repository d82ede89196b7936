# @package _global_
# Our own design and recipe. `laptop` runs it in full.
network:
  _target_: skysea.waves.compact.CompactNet
  width: 32

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 1.0e-2
  weight_decay: 0.05
  batch_size: 8
  epochs: 6
  steps_per_epoch: 1000
  warm_up_steps: 50
  cool_down: cosine
  cool_down_steps: 6000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.vision.detection.Detection
    multiple: 2
    validation_images: 265

scale:
  smoke:
    train: {epochs: 1/6, steps_per_epoch: 3/1000, cool_down_steps: 1/2000, task: {validation_images: 1/100}}
  quick:
    train: {epochs: 1/3, steps_per_epoch: 2/5, cool_down_steps: 2/15}
