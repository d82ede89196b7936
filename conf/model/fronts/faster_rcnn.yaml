# @package _global_
defaults:
  - /train/fronts/paper
  - _self_

network:
  _target_: skysea.vision.rcnn.FasterRCNN
  width: 64  # with these blocks, ResNet-101
  blocks: [3, 4, 23, 3]
  pyramid_width: 256
  anchors_px: [16.0, 32.0, 64.0, 128.0, 256.0]
  canonical_px: 224
  head_width: 1024
  proposals: 300
  sampled_proposals: 512
  supervision: usual

train:
  task:
    learns: instances
    pretrained: timm/resnet101.a1_in1k

# A narrow network has no pretrained weights, and denser supervision in their place.
# In `laptop` three stages keep an identity block, where SE goes.
scale:
  smoke:
    network: {width: 1/32, blocks: 1/15, pyramid_width: 1/64, head_width: 1/128, proposals: 2/75, sampled_proposals: 1/64, supervision: {usual: dense}}
    train: &from_scratch {task: {pretrained: {timm/resnet101.a1_in1k: null}}}
  quick:
    network: {width: 1/4, blocks: 1/23, pyramid_width: 3/32, head_width: 1/8, proposals: 1/10, sampled_proposals: 3/64, supervision: {usual: dense}}
    train: *from_scratch
  laptop:
    network: {width: 1/4, blocks: [2/3, 1/2, 2/23, 1/3], pyramid_width: 1/8, head_width: 1/8, proposals: 1/6, sampled_proposals: 1/16, supervision: {usual: dense}}
    train: *from_scratch
