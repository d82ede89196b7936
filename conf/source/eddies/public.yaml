# @package _global_
source:
  kind: public
  measured_on: real data with an algorithm's labels (four global maps of 1992, split by ocean basin)
  credit: >-
    Altimetry maps and the eddies found in them by the algorithm of Faghmous et al.
    (github.com/jfaghm/OceanEddies), who state no licence for these files.
  watch:
    - ${ingest.manifest}
    - ${ingest.seas}
    - ${oc.env:SKYSEA_DATA,.skysea}/${ingest.place}

ingest:
  _target_: skysea.eddies.public.fetch_dataset
  url: https://raw.githubusercontent.com/jfaghm/OceanEddies/a5e33155f9cc534093c88b1a514b0c8281591755/tracks_viewer
  place: eddies/faghmous
  manifest: conf/source/eddies/faghmous.csv
  seas: conf/source/eddies/seas.csv
