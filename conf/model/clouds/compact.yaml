# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.compact.CompactGan
  width: 32
  averaging: 0.995
  exposure: 0.08
  tint: 0.02

train:
  learning_rate: 4.0e-4
  momentum: 0.0
  task:
    dcgan_start: false

scale:
  smoke:
    network: {width: 1/16}
  quick:
    network: {width: 1/4}
  laptop:
    network: {width: 3/8}
