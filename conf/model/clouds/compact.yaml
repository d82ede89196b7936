# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.compact.CompactGan
  width: 32
  styles: 64
  averaging: 0.995
  exposure: 0.1
  tint: 0.012

train:
  learning_rate: 4.0e-4
  momentum: 0.0

scale:
  smoke:
    network: {width: 1/16, styles: 1/32}
  quick:
    network: {width: 1/4}
    train: {steps_per_epoch: 50/39}
  laptop:
    network: {width: 3/8}
    train: {steps_per_epoch: 250/39}
