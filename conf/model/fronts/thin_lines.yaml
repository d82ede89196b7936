# @package _global_
# Its eight settings are chosen on the training split, and its threshold in validation.
network:
  _target_: skysea.fronts.classical.ThinLines
  tuning_maps: 150

scale:
  quick:
    network: {tuning_maps: 1/6}
