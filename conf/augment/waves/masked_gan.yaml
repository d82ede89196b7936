# @package _global_
defaults:
  - /augment/waves/shared/scored
  - _self_

augment:
  method:
    _target_: skysea.waves.synthesis.Restyle
    network:
      _target_: skysea.waves.cyclegan.CycleGan
      width: 64
      blocks: 9
      edge_kernel: 7
      masked: true
      cycle_weight: 0.5
      identity_weight: 0.5  # not given
    train:
      _target_: skysea.pipeline.training.Trainer
      learning_rate: 2.0e-4
      momentum: 0.5
      batch_size: 1
      # The length is not given: this is CycleGAN's usual one.
      epochs: 200
      steps_per_epoch: 530
      cool_down_steps: 53000
      device: auto
      precision: 32-true
      task:
        _target_: skysea.waves.synthesis.Translation
        crop_px: 512
        paste:
          _target_: skysea.waves.alterations.Paste
          most_regions: 3

# A short schedule needs a higher rate, and heavier cycle losses to keep the waves at all.
scale:
  smoke:
    augment:
      method:
        network: {width: 1/32, blocks: 1/9, edge_kernel: 3/7}
        train: {epochs: 1/200, steps_per_epoch: 3/530, cool_down_steps: 1/53000}
  quick:
    augment:
      method:
        network: &small {width: 1/8, blocks: 2/9, edge_kernel: 3/7, cycle_weight: 10, identity_weight: 10}
        train: {learning_rate: 10, epochs: 1/100, steps_per_epoch: 30/53, cool_down_steps: 3/530, task: {crop_px: 1/8}}
  laptop:
    augment:
      method:
        network: *small
        train: {learning_rate: 5, epochs: 1/25, cool_down_steps: 1/25, task: {crop_px: 3/16}}
