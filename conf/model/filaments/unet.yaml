# @package _global_
defaults:
  - /train/filaments/paper
  - _self_

network:
  _target_: skysea.vision.unet.UNet
  width: 64
  levels: 5
  dropout: 0.5

scale:
  smoke:
    network: {width: 1/16, levels: 3/5}
  quick:
    network: {width: 1/8, levels: 3/5}
  laptop:
    network: {width: 3/16, levels: 4/5}
