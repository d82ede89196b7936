# @package _global_
# Its six settings are chosen on the training split, and its threshold in validation.
network:
  _target_: skysea.waves.classical.SpectralPeaks
