# @package _global_
# How every generator is loaded and scored.
load:
  _target_: skysea.clouds.models.load_generator

evaluate:
  _target_: skysea.clouds.evaluator.GeneratorEvaluator
  needs_images: false
  fid_network: timm/inception_v3.tv_in1k
  fid_input_px: 299
  most_images: 2000
  seeds_from: train

scale:
  smoke: &offline
    evaluate: {fid_network: {timm/inception_v3.tv_in1k: null}}
  quick: *offline
  laptop:
    evaluate: {fid_input_px: 107/299, most_images: 1/5}
