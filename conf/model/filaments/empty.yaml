# @package _global_
network:
  _target_: skysea.filaments.classical.EmptyMask
