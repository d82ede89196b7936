# @package _global_
source:
  kind: simulated
  measured_on: simulation
  credit: The scans and their labels come from skysea's simulator.

ingest:
  _target_: skysea.fronts.simulate.write_dataset
  radars: 50
  scans_per_radar: 40

scale:
  smoke:
    ingest: {radars: 3/50, scans_per_radar: 3/20}
  quick:
    ingest: {radars: 4/5, scans_per_radar: 1/5}
