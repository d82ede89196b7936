# @package _global_
# Its four settings are chosen by a grid search on the training split.
network:
  _target_: skysea.filaments.classical.Threshold
