# Edit, then `dvc repro`. null leaves a setting as conf/ and the profile have it.

profile: laptop
seeds: 1

papers:
  filaments:
    source: null
    ingest: {labels: null}  # if the files use several labels, list those to train on

augmentations: {}
syntheses: {}

runs:
  filaments_threshold:
    paper: filaments
    model: threshold
    augment: none
    label: Thresholding
    tables: [comparison, sizes]
  filaments_shipped:
    paper: filaments
    model: fine_tuned
    start_from: compact
    train: {epochs: 0}
    augment: none
    label: Shipped weights
    tables: [comparison, sizes]
  filaments_fine_tuned:
    paper: filaments
    model: fine_tuned
    start_from: compact
    train: {learning_rate: null, epochs: null, batch_size: null}
    augment: none
    label: Fine-tuned
    tables: [comparison, sizes]
