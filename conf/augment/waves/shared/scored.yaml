# @package _global_
# What the three methods of the paper's table 1 share.
defaults:
  - /augment/waves/shared/samples
  - _self_

augment:
  fid_network: timm/inception_v3.tv_in1k
  fid_images: 530

scale:
  smoke: &offline
    augment: {fid_network: {timm/inception_v3.tv_in1k: null}}
  quick: *offline
  laptop:
    augment: {fid_images: 1/2}
