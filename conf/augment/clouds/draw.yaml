# @package _global_
augment:
  _target_: skysea.clouds.synthesis.synthesize
  per_class: 400

scale:
  smoke:
    augment: {per_class: 1/100}
