# @package _global_
defaults:
  - /train/filaments/paper
  - _self_

network:
  _target_: skysea.vision.unet.ResNetUNet
  width: 32
  levels: 5

scale:
  smoke:
    network: {width: 1/8, levels: 3/5}
  quick:
    network: {width: 1/4, levels: 3/5}
  laptop:
    network: {width: 1/4, levels: 4/5}
