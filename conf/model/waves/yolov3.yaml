# @package _global_
defaults:
  - /train/waves/yolo
  - _self_

network:
  _target_: skysea.vision.yolo.YoloV3
  width: 32  # with these depths, Darknet-53
  depths: [1, 2, 8, 8, 4]

scale:
  smoke:
    network: {width: 1/32, depths: 1/8}
  quick:
    network: {width: 1/8, depths: 1/8}
  laptop:
    network: {width: 1/8, depths: 1/4}
