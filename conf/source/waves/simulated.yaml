# @package _global_
source:
  kind: simulated
  measured_on: simulation
  credit: The frames and their labels come from skysea's simulator.

ingest:
  _target_: skysea.waves.simulate.write_dataset
  nights: 50
  pairs_per_night: 20
  size_px: 1024

scale:
  smoke:
    ingest: {nights: 3/50, pairs_per_night: 3/10, size_px: 1/4}
  quick:
    ingest: {nights: 4/5, pairs_per_night: 2/5, size_px: 3/8}
  laptop:
    ingest: {size_px: 1/2}
