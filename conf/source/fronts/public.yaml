# @package _global_
source:
  kind: public
  measured_on: real backgrounds with injected fronts (14 radars' scans, split by radar)
  is_injected: true
  credit: >-
    Scans from the China Meteorological Administration, NOAA, MET Norway, RMI Belgium and JMA, by way of the
    repositories in conf/source/fronts/scans.csv. Every front in them is modelled. The KABX event's grids, labels
    and detections are the NFGDA project's (github.com/PreciousJatau47/NFGDA), which states no licence.
  watch:
    - ${ingest.manifest}
    - ${oc.env:SKYSEA_DATA,.skysea}/${ingest.place}

ingest:
  _target_: skysea.fronts.public.inject_dataset
  url: https://raw.githubusercontent.com
  place: fronts
  manifest: conf/source/fronts/scans.csv
  train: 4200
  val: 300
  test: 400
