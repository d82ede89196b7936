# @package _global_
defaults:
  - /train/fronts/paper
  - _self_

network:
  _target_: skysea.fronts.networks.FrontUNet
  width: 64
  levels: 5
  dropout: 0.0

train:
  task:
    learns: mask
    cross_entropy_weight: 1.0

scale:
  smoke:
    network: {width: 1/16, levels: 3/5}
  quick:
    network: {width: 1/16}
  laptop:
    network: {width: 1/8}
