# @package _global_
# Our own design and recipe. `laptop` runs it in full.
network:
  _target_: skysea.vision.compact.CompactNet
  widths: [16, 32, 48, 64]

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 1.0e-2
  weight_decay: 0.05
  batch_size: 16
  epochs: 20
  steps_per_epoch: 500
  warm_up_steps: 30
  cool_down_steps: 9000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.vision.segmentation.Segmentation
    crop_px: 64
    dice_smooth: 0.001
    cross_entropy_weight: 1.0
    on_objects: 0.6
    on_distractors: 0.12
    upright_finish: 0.25
    augmentation:
      _target_: skysea.vision.augment.Augmentation
      rotate: 0.3
      zoom: 0.15
      # Other telescopes: more or less contrast, worse seeing, more noise.
      gain: 0.15
      degrade: 0.2
      blur_px: 1.3
      noise: 0.2

scale:
  smoke:
    train: {epochs: 1/10, steps_per_epoch: 1/100, warm_up_steps: 1/10, cool_down_steps: 1/1000, task: {crop_px: 1/2}}
  quick:
    train: {epochs: 1/5, steps_per_epoch: 1/5, cool_down_steps: 1/25}
