# @package _global_
defaults:
  - /augment/waves/shared/scored
  - _self_

augment:
  method:
    _target_: skysea.waves.alterations.Paste
    most_regions: 3
