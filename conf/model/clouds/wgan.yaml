# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.rivals.Wgan
  width: 64
  clip: 0.01
  critic_steps: 5

scale:
  smoke:
    network: {width: 1/32}
  quick:
    network: {width: 1/8}
  laptop:
    network: {width: 1/8}
    train: {steps_per_epoch: 600/39}
