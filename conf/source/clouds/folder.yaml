# @package _global_
source:
  kind: folder
  measured_on: the user's own images and labels
  credit: The data's credit and terms are the user's to state.

ingest:
  _target_: skysea.clouds.folder.read_folder
  folder: null  # the paper's `source` in params.yaml
