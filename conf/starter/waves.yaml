# Edit, then `dvc repro`. null leaves a setting as conf/ and the profile have it.

profile: laptop
seeds: 1

papers:
  waves:
    source: null
    ingest: {labels: null}  # if the files use several labels, list those to train on

augmentations: {}
syntheses: {}

runs:
  waves_spectral:
    paper: waves
    model: spectral
    augment: none
    label: Spectral peaks
    tables: [comparison]
  waves_shipped:
    paper: waves
    model: fine_tuned
    start_from: compact
    train: {epochs: 0}
    augment: none
    label: Shipped weights
    tables: [comparison]
  waves_fine_tuned:
    paper: waves
    model: fine_tuned
    start_from: compact
    train: {learning_rate: null, epochs: null, batch_size: null}
    augment: none
    label: Fine-tuned
    tables: [comparison]
