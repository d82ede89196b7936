# @package _global_
defaults:
  - /train/waves/sgd
  - _self_

network:
  _target_: skysea.vision.rcnn.FasterRCNN
  width: 64  # with these blocks, ResNet-101
  blocks: [3, 4, 23, 3]
  pyramid_width: 256
  anchors_px: [32.0, 64.0, 128.0, 256.0, 512.0]
  head_width: 1024
  proposals: 1000
  sampled_proposals: 512

train:
  task:
    pretrained: timm/resnet101.a1_in1k

# A narrow network has no pretrained weights.
scale:
  smoke:
    network: {width: 1/32, blocks: 1/23, pyramid_width: 1/64, anchors_px: 1/4, head_width: 1/128, proposals: 1/125, sampled_proposals: 1/64}
    train: &from_scratch {task: {pretrained: {timm/resnet101.a1_in1k: null}}}
  quick: &small
    network: {width: 1/8, blocks: 1/23, pyramid_width: 1/16, anchors_px: 1/2, head_width: 1/16, proposals: 4/125, sampled_proposals: 1/16}
    train: *from_scratch
  laptop: *small
