# @package _global_
defaults:
  - /augment/waves/shared/samples
  - _self_

augment:
  method:
    _target_: skysea.waves.alterations.BrightnessAndContrast
    brightness: 0.2
    contrast: 0.3
