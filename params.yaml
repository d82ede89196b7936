# Edit, then `dvc repro`: only what an edit affects is rerun. See docs/pipeline.md.
# null leaves a setting as conf/ and the profile have it. A value is used exactly as written.

profile: quick  # smoke, quick, laptop or paper
seeds: null     # how often each network is trained

papers:
  filaments:
    source: null  # simulated, public or a folder of your own
    preprocess: {tv_weight: null}
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}
    evaluate: {threshold: null}
  eddies:
    source: null
    augment: {noise_variance: null}
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}
    evaluate: {threshold: null, min_iou: null}

# A run is in every profile unless it lists some. Its settings override its paper's.
runs:
  filaments_empty:
    paper: filaments
    model: empty
    label: Empty mask
    tables: [comparison]
  filaments_threshold:
    paper: filaments
    model: threshold
    label: Thresholding
    tables: [comparison, sizes]
  filaments_unet:
    paper: filaments
    model: unet
    label: U-Net
    tables: [comparison, sizes]
    profiles: [smoke, laptop, paper]
  filaments_resnet_unet:
    paper: filaments
    model: resnet_unet
    label: ResNet-UNet
    tables: [comparison, sizes]
    profiles: [smoke, laptop, paper]
  filaments_vnet:
    paper: filaments
    model: vnet
    label: V-Net
    tables: [ablation, sizes]
    profiles: [quick, laptop, paper]
    train: {learning_rate: null}
  filaments_vnet_inception:
    paper: filaments
    model: vnet
    network: {inception: true}
    label: V-Net + Inception
    tables: [ablation, sizes]
    profiles: [laptop, paper]
  filaments_vnet_attention:
    paper: filaments
    model: vnet
    network: {attention: true}
    label: V-Net + attention
    tables: [ablation, sizes]
    profiles: [laptop, paper]
  filaments_vnet_improved:
    paper: filaments
    model: vnet
    network: {inception: true, attention: true, deep_supervision: true}
    label: Improved V-Net
    tables: [ablation, comparison, sizes]
    train: {learning_rate: null}
  filaments_compact:
    paper: filaments
    model: compact
    label: Compact (ours)
    tables: [comparison, sizes]
    train: {learning_rate: null}

  eddies_contours:
    paper: eddies
    model: contours
    label: Closed contours (ours)
    tables: [comparison, common, kinds, costs, seas]
  eddies_horizontal:
    paper: eddies
    model: horizontal
    label: Horizontal RetinaNet
    tables: [comparison, common, kinds, costs, seas]
    train: {learning_rate: null}
  eddies_rotated:
    paper: eddies
    model: rotated
    label: Rotated RetinaNet
    tables: [comparison, common, kinds, costs, augmentation, seas]
    train: {learning_rate: null}
  eddies_rotated_plain:
    paper: eddies
    model: rotated
    train: {task: {tiles: plain}}
    label: Rotated, no augmentation
    tables: [augmentation]
    profiles: [laptop, paper]
  eddies_rotated_colours:
    paper: eddies
    model: rotated
    network: {features: colours}
    label: Rotated, on raw colours
    tables: [comparison]
    profiles: [laptop]
