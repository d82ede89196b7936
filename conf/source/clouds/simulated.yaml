# @package _global_
source:
  kind: simulated
  measured_on: simulation
  credit: The images and their labels come from skysea's simulator.

ingest:
  _target_: skysea.clouds.simulate.write_dataset
  days: 40
  images_per_class: 6

scale:
  smoke:
    ingest: {days: 3/40, images_per_class: 1/2}
  quick:
    ingest: {images_per_class: 1/3}
