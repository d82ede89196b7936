# @package _global_
source:
  kind: simulated
  measured_on: simulation
  credit: The maps and their labels come from skysea's simulator.

ingest:
  _target_: skysea.eddies.simulate.write_dataset
  seas: 60
  maps_per_sea: 2
  cells: 75

scale:
  smoke:
    ingest: {seas: 1/20, cells: 2/5}
  quick:
    ingest: {seas: 2/3, maps_per_sea: 1/2, cells: 16/25}
