# @package _global_
source:
  kind: public
  measured_on: real data with people's labels (SWIMCAT, in two folds by date)
  credit: SWIMCAT is by Dev, Lee and Winkler, under CC BY-NC 4.0, for non-commercial use only.
  watch:
    - ${ingest.manifest}
    - ${oc.env:SKYSEA_DATA,.skysea}/${ingest.place}

ingest:
  _target_: skysea.clouds.public.fetch_dataset
  url: https://raw.githubusercontent.com/psturmfels/CumulusBeGone/6f3715ba6aa8d58414f84bb4980cd9612080234e/data/swimcat
  place: clouds/swimcat
  manifest: conf/source/clouds/swimcat.csv
