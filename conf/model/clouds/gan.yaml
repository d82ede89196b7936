# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.rivals.Gan
  width: 256

scale:
  smoke:
    network: {width: 1/32}
  quick:
    network: {width: 1/8}
  laptop:
    network: {width: 1/8}
    train: {steps_per_epoch: 1500/39}
