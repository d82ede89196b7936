# @package _global_
defaults:
  - /train/fronts/paper
  - _self_

network:
  _target_: skysea.vision.yolo.YoloV5
  width: 32  # with these depths, YOLOv5s
  depths: [1, 3, 3, 1]
  neck: pan
  inputs: 3

train:
  task:
    learns: boxes

scale:
  smoke:
    network: {width: 1/16, depths: 1/3}
  quick:
    network: {width: 1/4, depths: 1/3}
  laptop:
    network: {width: 1/2, depths: 1/3}
