# Edit, then `dvc repro`. null leaves a setting as conf/ and the profile have it.

profile: laptop
seeds: 1

papers:
  clouds:
    source: null

augmentations: {}
syntheses:
  clouds_compact_images: {paper: clouds, run: clouds_compact, method: draw, label: Compact generator}

runs:
  clouds_compact:
    paper: clouds
    model: compact
    train: {learning_rate: null, epochs: null, batch_size: null}
    augment: none
    label: Compact generator
    tables: [likeness]
  clouds_classic:
    paper: clouds
    model: classifier
    train: {task: {classic: true}}
    augment: none
    label: Classic augmentation
    tables: [classifier]
  clouds_classic_compact:
    paper: clouds
    model: classifier
    train: {task: {classic: true}}
    augment: clouds_compact_images
    label: Classic, with the generator
    tables: [classifier]
