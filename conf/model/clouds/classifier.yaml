# @package _global_
# The paper trains no classifier: this design and recipe are ours.
network:
  _target_: skysea.clouds.classifier.SkyClassifier
  width: 32

train:
  _target_: skysea.pipeline.training.Trainer
  learning_rate: 5.0e-3
  weight_decay: 0.05
  batch_size: 30
  epochs: 1  # The last weights are kept: a few validation captures cannot rank epochs.
  steps_per_epoch: 4000
  warm_up_steps: 20
  cool_down_steps: 3000
  device: auto
  precision: 32-true
  task:
    _target_: skysea.clouds.classifier.Classification
    classic: false
    zoom: 0.4
    exposure: 0.15
    tint: 0.03
    synthetic_share: 0.5

load:
  _target_: skysea.clouds.models.load_classifier

evaluate:
  _target_: skysea.clouds.evaluator.ClassifierEvaluator

scale:
  smoke:
    network: {width: 1/8}
    train: {steps_per_epoch: 1/1000}
  quick:
    network: {width: 1/2}
    train: {steps_per_epoch: 1/20, cool_down_steps: 1/20}
  laptop:
    network: {width: 1/2}
    train: {steps_per_epoch: 1/10, cool_down_steps: 1/10}
