# @package _global_
# The paper's recipe for YOLOv5s, which YOLOv3 shares.
train:
  _target_: skysea.pipeline.training.Trainer
  optimiser: adam
  learning_rate: 1.0e-3
  momentum: 0.937
  weight_decay: 5.0e-4
  batch_size: 16
  # 1,000 passes over 530 images, with a validation after every tenth.
  epochs: 100
  steps_per_epoch: 330
  warm_up_steps: 50
  cool_down: cosine
  cool_down_steps: 33000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.vision.detection.Detection
    multiple: 2
    validation_images: 265

# Short schedules need a higher rate.
scale:
  smoke:
    train: {batch_size: 1/8, epochs: 1/100, steps_per_epoch: 1/110, cool_down_steps: 1/11000, task: {validation_images: 1/100}}
  quick:
    train: {learning_rate: 10, batch_size: 1/2, epochs: 1/50, steps_per_epoch: 25/33, cool_down_steps: 1/66}
  laptop:
    train: {learning_rate: 10, batch_size: 1/2, epochs: 3/100, steps_per_epoch: 50/33, cool_down_steps: 1/22}
