# @package _global_
defaults:
  - /augment/waves/shared/samples
  - _self_

augment:
  method:
    _target_: skysea.waves.alterations.Affine
    zoom: 0.2
    rotate_deg: 180.0
