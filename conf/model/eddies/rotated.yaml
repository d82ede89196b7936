# @package _global_
network:
  _target_: skysea.eddies.retinanet.RetinaNet
  width: 64  # with these blocks, ResNet-50
  blocks: [3, 4, 6, 3]
  pyramid_width: 256
  head_depth: 4
  bases: [32, 64, 128, 256, 512]
  scales: [1.0, 1.259921, 1.587401]
  ratios: [1, 0.5, 2, 0.333333, 3, 0.2, 5]
  angles: [-15, -30, -45, -60, -75, -90]
  tile_px: 600
  overlap_px: 150
  nms_iou: 0.15
  features: colours

train:
  _target_: skysea.pipeline.training.Trainer
  optimiser: sgd
  learning_rate: 5.0e-4
  momentum: 0.9
  weight_decay: 1.0e-4
  batch_size: 2
  epochs: 100
  steps_per_epoch: 5000
  # The paper gives none of these four.
  warm_up_steps: 50
  cool_down_steps: 1200
  stop_after: 10
  clip_norm: 10.0
  device: auto
  precision: 32-true
  task:
    _target_: skysea.eddies.task.Detection
    crop_px: 600
    validation_maps: 48
    pretrained: timm/resnet50.a1_in1k

# A narrow network has no pretrained weights, and a short schedule needs a higher rate and the help of slopes.
scale:
  smoke:
    network: {width: 1/8, blocks: 1/6, pyramid_width: 1/16, head_depth: 1/4, tile_px: 8/25, overlap_px: 8/25}
    train:
      epochs: 1/50
      steps_per_epoch: 1/2500
      task: &from_scratch {pretrained: {timm/resnet50.a1_in1k: null}}
  quick:
    network: {width: 1/8, blocks: 1/6, pyramid_width: 3/32, head_depth: 1/4, tile_px: 16/25, overlap_px: 16/25, features: {colours: slopes}}
    train:
      learning_rate: 80
      epochs: 1/50
      steps_per_epoch: 1/25
      cool_down_steps: 1/4
      task: {<<: *from_scratch, crop_px: 8/25}
  laptop:
    network: {width: 1/4, blocks: 1/6, pyramid_width: 1/8, head_depth: 1/2, features: {colours: slopes}}
    train:
      learning_rate: 60
      epochs: 1/25
      steps_per_epoch: 3/50
      cool_down_steps: 2/3
      task: {<<: *from_scratch, crop_px: 32/75}
