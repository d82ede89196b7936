# @package _global_
# The baseline, OEDNet: the same network with RetinaNet's usual nine anchors.
defaults:
  - /model/eddies/rotated
  - _self_

network:
  ratios: [1, 0.5, 2]
  angles: [-90]
