# @package _global_
source:
  kind: public
  measured_on: real backgrounds with injected waves (MANGO's frames, split by site)
  is_injected: true
  credit: >-
    Frames and calibrations from the MANGO network (github.com/mangonetwork), in repositories under GPL-3.0.
    Every wave in them is modelled.
  watch:
    - ${ingest.manifest}
    - ${oc.env:SKYSEA_DATA,.skysea}/${ingest.place}

ingest:
  _target_: skysea.waves.public.inject_dataset
  url: https://raw.githubusercontent.com/mangonetwork
  place: waves/mango
  manifest: conf/source/waves/mango.csv
  train: 530
  val: 265
  test: 265
