# @package _global_
# The paper's recipe, shared by all the networks that it compares.
train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 1.0e-4
  batch_size: 8
  epochs: 50
  steps_per_epoch: 2675  # nine tenths of 23,777 images
  halve_after: 3
  # Ours: these matter only to schedules too short to reach a plateau.
  warm_up_steps: 50
  cool_down_steps: 2000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.fronts.task.FrontTask
    crop_px: 1024
    on_fronts: 0.75
    validation_images: 300

# Short schedules need a higher rate.
scale:
  smoke:
    train: {batch_size: 1/4, epochs: 1/50, steps_per_epoch: 3/2675, cool_down_steps: 1/1000, task: {crop_px: 1/16, validation_images: 1/150}}
  quick:
    train: {learning_rate: 30, batch_size: 1/2, epochs: 1/50, steps_per_epoch: 600/2675, cool_down_steps: 1/5, task: {crop_px: 1/8}}
  laptop:
    train: {learning_rate: 30, batch_size: 1/2, epochs: 3/50, steps_per_epoch: 1500/2675, cool_down_steps: 9/5, task: {crop_px: 1/8, validation_images: 1/2}}
