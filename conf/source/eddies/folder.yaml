# @package _global_
source:
  kind: folder
  measured_on: the user's own maps  # ingest adds whose labels they have
  credit: The data's credit and terms are the user's to state.

ingest:
  _target_: skysea.eddies.folder.read_folder
  folder: null  # the paper's `source` in params.yaml
  block_deg: 15.0
  every: 1  # use every nth map of a file
  variable: null
  units: null
  high_pass_km: null
