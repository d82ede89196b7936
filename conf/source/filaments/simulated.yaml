# @package _global_
source:
  kind: simulated
  measured_on: simulation
  credit: The images and their labels come from skysea's simulator.

ingest:
  _target_: skysea.filaments.simulate.write_dataset
  suns: 60
  frames_per_sun: 2
  size: 600

scale:
  smoke:
    ingest: {suns: 1/10, size: 1/4}
  quick:
    ingest: {suns: 5/6, size: 1/2}
