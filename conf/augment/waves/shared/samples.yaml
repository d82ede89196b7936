# @package _global_
# What the five methods share. `multiple` is the most that a run may then use.
augment:
  _target_: skysea.waves.augment.add_samples
  multiple: 10

scale:
  smoke:
    augment: {multiple: 1/5}
  quick:
    augment: {multiple: 1/5}
  laptop:
    augment: {multiple: 3/5}
