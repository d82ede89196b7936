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
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}
    evaluate: {threshold: null, min_iou: null}
  waves:
    source: null
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}
    evaluate: {threshold: null, min_iou: null}
  fronts:
    source: null
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}
    evaluate: {threshold: null, min_iou: null}
  clouds:
    source: null
    train: {learning_rate: null, epochs: null, batch_size: null, device: null, precision: null}

# Training samples that are made in advance. Each is a stage, which runs if a run names it in `augment`.
augmentations:
  eddies_tiles: {paper: eddies, method: tiles, augment: {noise_variance: null}}
  eddies_plain: {paper: eddies, method: tiles, augment: {noise_variance: 0.0, overlap_px: 0}}
  waves_paste: {paper: waves, method: paste, label: Pasting}
  waves_plain_gan: {paper: waves, method: plain_gan, label: Plain CycleGAN}
  waves_masked_gan: {paper: waves, method: masked_gan, label: Masked CycleGAN}
  waves_affine: {paper: waves, method: affine, label: Affine}
  waves_brightness: {paper: waves, method: brightness, label: Brightness and contrast}
  fronts_paper: {paper: fronts, method: paper, label: "Flips, rotation, crops, noise and brightness"}

# The same, but drawn from a trained run.
syntheses:
  clouds_gan_images: {paper: clouds, run: clouds_gan, method: draw, label: GAN}
  clouds_wgan_images: {paper: clouds, run: clouds_wgan, method: draw, label: WGAN}
  clouds_cgan_images: {paper: clouds, run: clouds_cgan, method: draw, label: CGAN}
  clouds_dcgan_images: {paper: clouds, run: clouds_dcgan, method: draw, label: DCGAN}
  clouds_unet_images: {paper: clouds, run: clouds_unet, method: draw, label: DCGAN + U-Net}
  clouds_sau_images: {paper: clouds, run: clouds_sau, method: draw, label: SAU-NetDCGAN}
  clouds_compact_images: {paper: clouds, run: clouds_compact, method: draw, label: Compact (ours)}

# A run is in every profile unless it lists some. Its settings override its paper's.
runs:
  filaments_empty:
    paper: filaments
    model: empty
    augment: none
    label: Empty mask
    tables: [comparison]
  filaments_threshold:
    paper: filaments
    model: threshold
    augment: none
    label: Thresholding
    tables: [comparison, sizes]
  filaments_unet:
    paper: filaments
    model: unet
    augment: none
    label: U-Net
    tables: [comparison, sizes]
    profiles: [smoke, laptop, paper]
  filaments_resnet_unet:
    paper: filaments
    model: resnet_unet
    augment: none
    label: ResNet-UNet
    tables: [comparison, sizes]
    profiles: [smoke, laptop, paper]
  filaments_vnet:
    paper: filaments
    model: vnet
    augment: none
    label: V-Net
    tables: [ablation, sizes]
    profiles: [quick, laptop, paper]
    train: {learning_rate: null}
  filaments_vnet_inception:
    paper: filaments
    model: vnet
    augment: none
    network: {inception: true}
    label: V-Net + Inception
    tables: [ablation, sizes]
    profiles: [laptop, paper]
  filaments_vnet_attention:
    paper: filaments
    model: vnet
    augment: none
    network: {attention: true}
    label: V-Net + attention
    tables: [ablation, sizes]
    profiles: [laptop, paper]
  filaments_vnet_improved:
    paper: filaments
    model: vnet
    augment: none
    network: {inception: true, attention: true, deep_supervision: true}
    label: Improved V-Net
    tables: [ablation, comparison, sizes]
    train: {learning_rate: null}
  filaments_compact:
    paper: filaments
    model: compact
    augment: none
    label: Compact (ours)
    tables: [comparison, sizes]
    train: {learning_rate: null}

  eddies_contours:
    paper: eddies
    model: contours
    augment: none
    label: Closed contours (ours)
    tables: [comparison, common, kinds, costs, seas]
  eddies_horizontal:
    paper: eddies
    model: horizontal
    augment: eddies_tiles
    label: Horizontal RetinaNet
    tables: [comparison, common, kinds, costs, seas]
    train: {learning_rate: null}
  eddies_rotated:
    paper: eddies
    model: rotated
    augment: eddies_tiles
    label: Rotated RetinaNet
    tables: [comparison, common, kinds, costs, augmentation, seas]
    train: {learning_rate: null}
  eddies_rotated_plain:
    paper: eddies
    model: rotated
    augment: eddies_plain
    label: Rotated, no augmentation
    tables: [augmentation]
    profiles: [laptop, paper]
  eddies_rotated_colours:
    paper: eddies
    model: rotated
    augment: eddies_tiles
    network: {features: colours}
    label: Rotated, on raw colours
    tables: [comparison]
    profiles: [laptop]

  waves_spectral:
    paper: waves
    model: spectral
    augment: none
    label: Spectral peaks
    tables: [comparison, signal]
  waves_yolo:
    paper: waves
    model: yolov5
    augment: none
    label: YOLOv5s
    tables: [multiples, augmentations, ablation, comparison, signal]
    train: {learning_rate: null}
    variants:
      wbf: {load: {merge: wbf}, label: YOLOv5s + WBF, tables: [ablation]}
  waves_bifpn:
    paper: waves
    model: yolov5
    augment: none
    network: {neck: bifpn}
    label: YOLOv5s + BiFPN
    tables: [ablation]
    profiles: [laptop, paper]
    variants:
      wbf: {load: {merge: wbf}, label: YOLOv5s + BiFPN + WBF, tables: [ablation]}
  waves_yolo_masked:
    paper: waves
    model: yolov5
    augment: waves_masked_gan
    label: YOLOv5s + masked GAN
    tables: [multiples, augmentations, ablation]
    profiles: [smoke, laptop, paper]
    sweep: {setting: train.task.multiple, values: {smoke: [1, 2], laptop: [2, 6], paper: [1, 2, 4, 6, 8, 10]}}
    variants:
      wbf: {load: {merge: wbf}, label: YOLOv5s + masked GAN + WBF, tables: [ablation]}
  waves_bifpn_masked:
    paper: waves
    model: yolov5
    augment: waves_masked_gan
    network: {neck: bifpn}
    label: YOLOv5s + masked GAN + BiFPN
    tables: [ablation]
    train: {learning_rate: null}
    variants:
      wbf: {load: {merge: wbf}, label: The full method, tables: [ablation, comparison, signal]}
      wbf_best: {load: {merge: wbf_best}, label: "The full method, best score", tables: [ablation]}
  # `laptop` thins these sweeps to the multiple that the paper found best.
  waves_yolo_paste:
    paper: waves
    model: yolov5
    augment: waves_paste
    label: YOLOv5s + pasting
    tables: [augmentations]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
    sweep: {setting: train.task.multiple, values: {laptop: [6], paper: [1, 2, 4, 6, 8, 10]}}
  waves_yolo_plain:
    paper: waves
    model: yolov5
    augment: waves_plain_gan
    label: YOLOv5s + plain GAN
    tables: [augmentations]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
    sweep: {setting: train.task.multiple, values: {laptop: [6], paper: [1, 2, 4, 6, 8, 10]}}
  waves_yolo_affine:
    paper: waves
    model: yolov5
    augment: waves_affine
    label: YOLOv5s + affine
    tables: [augmentations]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
    sweep: {setting: train.task.multiple, values: {laptop: [1], paper: [1, 2, 4, 6, 8, 10]}}
  waves_yolo_brightness:
    paper: waves
    model: yolov5
    augment: waves_brightness
    label: YOLOv5s + brightness
    tables: [augmentations]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
    sweep: {setting: train.task.multiple, values: {laptop: [4], paper: [1, 2, 4, 6, 8, 10]}}
  waves_retinanet:
    paper: waves
    model: retinanet
    augment: none
    label: RetinaNet
    tables: [multiples, augmentations, comparison, signal]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  waves_retinanet_masked:
    paper: waves
    model: retinanet
    augment: waves_masked_gan
    label: RetinaNet + masked GAN
    tables: [multiples, augmentations]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
    sweep: {setting: train.task.multiple, values: {laptop: [1], paper: [1, 2, 4, 6, 8, 10]}}
  waves_retinanet_paste:
    paper: waves
    model: retinanet
    augment: waves_paste
    label: RetinaNet + pasting
    tables: [augmentations]
    profiles: [paper]
    sweep: {setting: train.task.multiple, values: {paper: [1, 2, 4, 6, 8, 10]}}
  waves_retinanet_plain:
    paper: waves
    model: retinanet
    augment: waves_plain_gan
    label: RetinaNet + plain GAN
    tables: [augmentations]
    profiles: [paper]
    sweep: {setting: train.task.multiple, values: {paper: [1, 2, 4, 6, 8, 10]}}
  waves_retinanet_affine:
    paper: waves
    model: retinanet
    augment: waves_affine
    label: RetinaNet + affine
    tables: [augmentations]
    profiles: [paper]
    sweep: {setting: train.task.multiple, values: {paper: [1, 2, 4, 6, 8, 10]}}
  waves_retinanet_brightness:
    paper: waves
    model: retinanet
    augment: waves_brightness
    label: RetinaNet + brightness
    tables: [augmentations]
    profiles: [paper]
    sweep: {setting: train.task.multiple, values: {paper: [1, 2, 4, 6, 8, 10]}}
  waves_yolov3:
    paper: waves
    model: yolov3
    augment: none
    label: YOLOv3
    tables: [comparison, signal]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  waves_faster_rcnn:
    paper: waves
    model: faster_rcnn
    augment: none
    label: Faster R-CNN
    tables: [comparison, signal]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  waves_compact:
    paper: waves
    model: compact
    augment: none
    label: Compact (ours)
    tables: [comparison, signal]
    train: {learning_rate: null}

  fronts_thin_lines:
    paper: fronts
    model: thin_lines
    augment: none
    label: Thin-line filter
    tables: [comparison, rates, signal, kabx, front_free]
  fronts_mask_rcnn:
    paper: fronts
    model: mask_rcnn
    augment: fronts_paper
    label: Mask R-CNN
    tables: [comparison, rates, signal, kabx, front_free]
    profiles: [quick, laptop, paper]
    seeds: {laptop: 1}
  fronts_se:
    paper: fronts
    model: mask_rcnn
    augment: fronts_paper
    label: Mask R-CNN + SE
    tables: [comparison, rates, signal, kabx, front_free]
    network: {attention: se}
    profiles: [laptop, paper]
    seeds: {laptop: 1}
  fronts_cbam:
    paper: fronts
    model: mask_rcnn
    augment: fronts_paper
    label: Mask R-CNN + CBAM
    tables: [comparison, rates, signal, kabx, front_free]
    network: {attention: cbam}
    seeds: {laptop: 1}
    train: {learning_rate: null}
  fronts_yolo:
    paper: fronts
    model: yolov5
    augment: fronts_paper
    label: YOLOv5s
    tables: [comparison, rates, signal, kabx, front_free]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  fronts_faster_rcnn:
    paper: fronts
    model: faster_rcnn
    augment: fronts_paper
    label: Faster R-CNN
    tables: [comparison, rates, signal, kabx, front_free]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  fronts_unet:
    paper: fronts
    model: unet
    augment: fronts_paper
    label: U-Net
    tables: [comparison, rates, signal, kabx, front_free]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  fronts_compact:
    paper: fronts
    model: compact
    augment: fronts_paper
    label: Compact (ours)
    tables: [comparison, rates, signal, kabx, front_free]
    seeds: {laptop: 1}
    train: {learning_rate: null}

  clouds_copy:
    paper: clouds
    model: blur
    augment: none
    label: Copy of the input
    tables: [comparison, psnr, ssim, likeness]
    network: {factor: 1}
    profiles: [laptop, paper]
    variants:
      held_out: {evaluate: {seeds_from: val}, label: Held-out captures of the same days, tables: [likeness]}
  clouds_blur:
    paper: clouds
    model: blur
    augment: none
    label: Blur of the input
    tables: [comparison, psnr, ssim, likeness]
  clouds_gan:
    paper: clouds
    model: gan
    augment: none
    label: GAN
    tables: [comparison, psnr, ssim, likeness, costs]
    profiles: [laptop, paper]
    seeds: {laptop: 1}
  clouds_wgan:
    paper: clouds
    model: wgan
    augment: none
    label: WGAN
    tables: [comparison, psnr, ssim, likeness, costs]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  clouds_cgan:
    paper: clouds
    model: cgan
    augment: none
    label: CGAN
    tables: [comparison, psnr, ssim, likeness, costs]
    profiles: [smoke, laptop, paper]
    seeds: {laptop: 1}
  clouds_dcgan:
    paper: clouds
    model: dcgan
    augment: none
    label: DCGAN
    tables: [comparison, psnr, ssim, likeness, costs, ablation]
    train: {learning_rate: null}
  clouds_unet:
    paper: clouds
    model: sau_net
    augment: none
    label: DCGAN + U-Net
    tables: [ablation, psnr, ssim, likeness, costs]
    network: {attention: false}
    profiles: [laptop, paper]
  clouds_sau:
    paper: clouds
    model: sau_net
    augment: none
    label: SAU-NetDCGAN
    tables: [comparison, psnr, ssim, likeness, costs, ablation]
    train: {learning_rate: null}
  clouds_compact:
    paper: clouds
    model: compact
    augment: none
    label: Compact (ours)
    tables: [comparison, psnr, ssim, likeness, costs]
    train: {learning_rate: null}
  clouds_drafts:
    paper: clouds
    model: compact
    augment: none
    label: Compact, before its GAN trains
    tables: [likeness]
    train: {epochs: 1, steps_per_epoch: 1}
    profiles: [laptop, paper]
  clouds_plain:
    paper: clouds
    model: classifier
    augment: none
    label: No augmentation
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [quick, laptop, paper]
  clouds_classic:
    paper: clouds
    model: classifier
    augment: none
    label: Classic augmentation
    tables: [classifier]
    seeds: {laptop: 3}
    train: {task: {classic: true}}
    profiles: [laptop, paper]
  clouds_with_gan:
    paper: clouds
    model: classifier
    augment: clouds_gan_images
    label: With GAN
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_with_wgan:
    paper: clouds
    model: classifier
    augment: clouds_wgan_images
    label: With WGAN
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_with_cgan:
    paper: clouds
    model: classifier
    augment: clouds_cgan_images
    label: With CGAN
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_with_dcgan:
    paper: clouds
    model: classifier
    augment: clouds_dcgan_images
    label: With DCGAN
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_with_unet:
    paper: clouds
    model: classifier
    augment: clouds_unet_images
    label: With DCGAN + U-Net
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_with_sau:
    paper: clouds
    model: classifier
    augment: clouds_sau_images
    label: With SAU-NetDCGAN
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [quick, laptop, paper]
  clouds_with_compact:
    paper: clouds
    model: classifier
    augment: clouds_compact_images
    label: With the compact generator
    tables: [classifier]
    seeds: {laptop: 3}
    profiles: [laptop, paper]
  clouds_classic_compact:
    paper: clouds
    model: classifier
    augment: clouds_compact_images
    label: Classic, with the compact generator
    tables: [classifier]
    seeds: {laptop: 3}
    train: {task: {classic: true}}
