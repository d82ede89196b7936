# @package _global_
source:
  kind: folder
  measured_on: the user's own scans and labels
  credit: The data's credit and terms are the user's to state.

ingest:
  _target_: skysea.fronts.folder.read_folder
  folder: null  # the paper's `source` in params.yaml
  labels: null  # the labels that mean "gust front"
  span_km: null  # a picture's width; `skysea draw fronts` notes its own
