# @package _global_
# Its step, least amplitude, least radius and shape limit are chosen on the training split.
network:
  _target_: skysea.eddies.classical.ClosedContours
