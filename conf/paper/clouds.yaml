# @package _global_
# SAU-NetDCGAN, doi 10.19734/j.issn.1001-3695.2022.08.0422. See docs/clouds.md.

preprocess:
  _target_: skysea.clouds.dataset.prepare
  size: 128  # not given

scale:
  smoke:
    preprocess: {size: 1/4}
  quick:
    preprocess: {size: 1/4}
  laptop:
    preprocess: {size: 3/8}

report:
  title: Weather images
  scores:
    _target_: skysea.clouds.evaluator.cloud_scores
  headline: [balanced_accuracy, psnr]
  metrics:
    psnr: PSNR (dB)
    ssim: SSIM
    fid: FID
    kid: KID
    diversity: Diversity
    nearest: To nearest training image
    redrawn: Between noise draws
    balanced_accuracy: Balanced accuracy
  lower_is_better: [fid, kid]
  tables:
    comparison:
      title: Comparison (the paper's table 2)
      metrics: [psnr, ssim]
      note: >-
        The paper gives only its gain over GAN, 27.06 dB and 0.6065. U-Nets, the copy and the blur are scored against
        their own input, and the others against the nearest test image of the class. Equal images count as 100 dB.
    ablation:
      title: Ablation (the paper's table 3)
      metrics: [psnr, ssim]
    psnr:
      title: PSNR by class
      metrics: [psnr]
      by_class: psnr
    ssim:
      title: SSIM by class
      metrics: [ssim]
      by_class: ssim
    likeness:
      title: What copying cannot win
      metrics: [fid, kid, diversity, nearest, redrawn]
      note: >-
        FID and KID are against the training images, on the features of timm/inception_v3.tv_in1k, not the standard
        FID network's; their intervals come from a jackknife over captures. A diversity of 1 is the real images'.
        Distances are RMS differences in grey levels.
    costs:
      title: Costs of the generators
      metrics: []
      costs: true
    classifier:
      title: Does synthesis help a classifier?
      metrics: [balanced_accuracy]
      by_class: recall
  published: {}
  claims:
    - {text: "SAU-NetDCGAN beats GAN", better: clouds_sau, than: clouds_gan, metric: psnr}
    - {text: "SAU-NetDCGAN beats WGAN", better: clouds_sau, than: clouds_wgan, metric: psnr}
    - {text: "SAU-NetDCGAN beats CGAN", better: clouds_sau, than: clouds_cgan, metric: psnr}
    - {text: "SAU-NetDCGAN beats DCGAN", better: clouds_sau, than: clouds_dcgan, metric: psnr}
    - {text: A U-Net improves DCGAN, better: clouds_unet, than: clouds_dcgan, metric: psnr}
    - {text: Simplified attention improves the U-Net, better: clouds_sau, than: clouds_unet, metric: psnr}
    - {text: SAU-NetDCGAN beats a blur of its input, better: clouds_sau, than: clouds_blur, metric: psnr, ours: true}
    - {text: The compact generator beats DCGAN, better: clouds_compact, than: clouds_dcgan, metric: kid, ours: true}
    - {text: "Images from GAN help a classifier", better: clouds_with_gan, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: "Images from WGAN help a classifier", better: clouds_with_wgan, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: "Images from CGAN help a classifier", better: clouds_with_cgan, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: "Images from DCGAN help a classifier", better: clouds_with_dcgan, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: "Images from DCGAN + U-Net help a classifier", better: clouds_with_unet, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: "Images from SAU-NetDCGAN help a classifier", better: clouds_with_sau, than: clouds_plain, metric: balanced_accuracy}
    - {text: "Images from the compact generator help a classifier", better: clouds_with_compact, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: Classic augmentation helps a classifier, better: clouds_classic, than: clouds_plain, metric: balanced_accuracy, ours: true}
    - {text: The compact generator adds to classic augmentation, better: clouds_classic_compact, than: clouds_classic, metric: balanced_accuracy, ours: true}
