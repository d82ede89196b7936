# @package _global_
# Its five settings are chosen on the training split, and its threshold in validation.
network:
  _target_: skysea.fronts.classical.ThinLines
