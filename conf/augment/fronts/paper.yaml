# @package _global_
augment:
  _target_: skysea.fronts.augment.add_samples
  multiple: 27  # 860 images become 23,777
  # The paper gives no sizes for these.
  zoom: 0.2
  brightness_db: 5.0
  noise_db: 1.5

scale:
  smoke:
    augment: {multiple: 2/27}
