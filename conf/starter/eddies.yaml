# Edit, then `dvc repro`. null leaves a setting as conf/ and the profile have it.

profile: laptop
seeds: 1

papers:
  eddies:
    source: null
    ingest: {block_deg: null}  # the maps must cover three such blocks

augmentations:
  eddies_tiles: {paper: eddies, method: tiles}
syntheses: {}

runs:
  eddies_contours:
    paper: eddies
    model: contours
    augment: none
    label: Closed contours
    tables: [comparison, kinds]
  eddies_rotated:
    paper: eddies
    model: rotated
    train: {learning_rate: null, epochs: null, batch_size: null}
    augment: eddies_tiles
    label: Rotated RetinaNet
    tables: [comparison, kinds]
