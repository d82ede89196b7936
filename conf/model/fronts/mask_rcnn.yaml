# @package _global_
defaults:
  - /model/fronts/faster_rcnn
  - _self_

network:
  _target_: skysea.vision.rcnn.MaskRCNN
  attention: none
  nms_iou: 0.3
