# @package _global_
defaults:
  - /train/clouds/adversarial
  - _self_

network:
  _target_: skysea.clouds.sau_net.SauNetDcgan
  width: 64
  attention: true
  l1_weight: 100.0

evaluate:
  needs_images: true

scale:
  smoke:
    network: {width: 1/32}
  quick:
    network: {width: 1/8}
    train: {batch_size: 15/128, steps_per_epoch: 200/39}
  laptop:
    network: {width: 1/8}
    train: {batch_size: 15/128, steps_per_epoch: 500/39}
