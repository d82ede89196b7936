# Edit, then `dvc repro`. null leaves a setting as conf/ and the profile have it.

profile: laptop
seeds: 1

papers:
  fronts:
    source: null
    ingest: {labels: null}  # if the files use several labels, list those to train on

augmentations:
  fronts_paper: {paper: fronts, method: paper, label: "Flips, rotation, crops, noise and brightness"}
syntheses: {}

runs:
  fronts_thin_lines:
    paper: fronts
    model: thin_lines
    augment: none
    label: Thin-line filter
    tables: [comparison, signal]
  fronts_shipped:
    paper: fronts
    model: fine_tuned
    start_from: compact
    train: {epochs: 0}
    augment: none
    label: Shipped weights
    tables: [comparison, signal]
  fronts_fine_tuned:
    paper: fronts
    model: fine_tuned
    start_from: compact
    train: {learning_rate: null, epochs: null, batch_size: null}
    augment: fronts_paper
    label: Fine-tuned
    tables: [comparison, signal]
