# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.rivals.Dcgan
  width: 64

scale:
  smoke:
    network: {width: 1/32}
  quick:
    network: {width: 1/8}
  laptop:
    network: {width: 3/16}
    train: {steps_per_epoch: 350/39}
