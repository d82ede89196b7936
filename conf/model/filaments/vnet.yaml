# @package _global_
defaults:
  - /train/filaments/paper
  - _self_

network:
  _target_: skysea.filaments.vnet.VNet
  width: 16
  levels: 6
  inception: false
  attention: false
  deep_supervision: false

scale:
  smoke:
    network: {width: 1/4, levels: 1/2}
  quick:
    network: {width: 1/2, levels: 1/2}
  laptop:
    network: {width: 1/2, levels: 2/3}
