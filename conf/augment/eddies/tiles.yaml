# @package _global_
augment:
  _target_: skysea.eddies.dataset.augment
  tile_px: 600
  overlap_px: 150
  noise_variance: 0.0055

scale:
  smoke:
    augment: {tile_px: 8/25, overlap_px: 8/25}
  quick:
    augment: {tile_px: 16/25, overlap_px: 16/25}
