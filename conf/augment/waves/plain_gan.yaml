# @package _global_
defaults:
  - /augment/waves/masked_gan
  - _self_

augment:
  method:
    network: {masked: false, identity_weight: 0.0}
