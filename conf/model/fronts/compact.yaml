# @package _global_
# Our own design and recipe. `laptop` runs it in full.
network:
  _target_: skysea.fronts.networks.CompactFronts
  widths: [16, 32, 48, 64, 80]

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 6.0e-3
  weight_decay: 0.05
  batch_size: 12
  epochs: 10
  steps_per_epoch: 2000
  warm_up_steps: 50
  cool_down_steps: 16000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.fronts.task.FrontTask
    learns: mask
    crop_px: 96
    on_fronts: 0.5
    cross_entropy_weight: 20.0
    validation_images: 300

scale:
  smoke:
    train: {batch_size: 1/6, epochs: 1/10, steps_per_epoch: 3/2000, cool_down_steps: 1/4000, task: {validation_images: 1/150}}
  quick:
    train: {batch_size: 2/3, epochs: 1/10, steps_per_epoch: 1/5, cool_down_steps: 1/40}
  paper:
    train: {task: {crop_px: 2}}
