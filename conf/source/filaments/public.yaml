# @package _global_
source:
  kind: public
  measured_on: real data with people's labels (the paper's 146 public BBSO images, split by group)
  credit: >-
    Images from Big Bear Solar Observatory, labelled by Xin and Shang (github.com/huan819/fv), who state no licence.
  watch:
    - ${ingest.manifest}
    - ${oc.env:SKYSEA_DATA,.skysea}/${ingest.place}

ingest:
  _target_: skysea.filaments.public.fetch_dataset
  url: https://raw.githubusercontent.com/huan819/fv/c7b5451e53e872cf12ec6791298f1ae211063d6e
  place: filaments/bbso
  manifest: conf/source/filaments/bbso.csv
