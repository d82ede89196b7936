# @package _global_
# The paper's recipe, shared by all the networks that it compares.
train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 1.0e-4
  batch_size: 2
  epochs: 200
  steps_per_epoch: 300
  cool_down_steps: 1200  # ours: it matters only to schedules too short to reach a plateau
  halve_after: 3
  stop_after: 10
  device: auto
  precision: 32-true
  task:
    _target_: skysea.vision.segmentation.Segmentation
    crop_px: 512
    dice_smooth: 0.001
    # These place only crops that are smaller than the frame.
    on_objects: 0.5
    on_distractors: 0.2
    upright_finish: 0.01  # ours: the last share of the schedule has no flips or turns
    augmentation:
      _target_: skysea.vision.augment.Augmentation
      rotate: 0.25

# Short schedules need a higher rate.
scale:
  smoke:
    train: {learning_rate: 50, batch_size: 2, epochs: 1/100, steps_per_epoch: 1/100, cool_down_steps: 1/600, task: {crop_px: 1/16}}
  quick:
    train: {learning_rate: 50, batch_size: 4, epochs: 1/50, steps_per_epoch: 1/4, cool_down_steps: 1/6, task: {crop_px: 1/8}}
  laptop:
    train: {learning_rate: 50, batch_size: 4, epochs: 7/200, steps_per_epoch: 6/5, cool_down_steps: 3/2, task: {crop_px: 1/8, upright_finish: 30}}
