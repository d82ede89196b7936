# @package _global_
defaults:
  - /train/waves/sgd
  - _self_

network:
  _target_: skysea.vision.rcnn.RetinaNet
  width: 64  # with these blocks, ResNet-50
  blocks: [3, 4, 6, 3]
  pyramid_width: 256
  anchors_px: [32.0, 64.0, 128.0, 256.0, 512.0]

train:
  task:
    pretrained: timm/resnet50.a1_in1k

# A narrow network has no pretrained weights.
scale:
  smoke:
    network: {width: 1/32, blocks: 1/6, pyramid_width: 1/64, anchors_px: 1/4}
    train: &from_scratch {task: {pretrained: {timm/resnet50.a1_in1k: null}}}
  quick: &small
    network: {width: 1/8, blocks: 1/6, pyramid_width: 3/32, anchors_px: 1/2}
    train: *from_scratch
  laptop: *small
