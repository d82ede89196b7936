# @package _global_
defaults:
  - /train/clouds/scored
  - _self_

network:
  _target_: skysea.clouds.references.Blur
  factor: 4

evaluate:
  needs_images: true
