# @package _global_
# The paper's recipe for RetinaNet, which Faster R-CNN shares: as long as YOLO's, by SGD.
defaults:
  - /train/waves/yolo
  - _self_

train:
  optimiser: sgd
  learning_rate: 0.01
  momentum: 0.9
  weight_decay: 1.0e-4
  clip_norm: 5.0  # ours

scale:
  quick:
    train: {learning_rate: 4}
  laptop:
    train: {learning_rate: 4}
