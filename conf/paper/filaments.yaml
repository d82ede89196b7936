# @package _global_
# Xin and Shang: solar filament detection with an improved V-Net. See docs/filaments.md.

preprocess:
  _target_: skysea.filaments.dataset.prepare
  size: 512
  disagreement_px: 5.0
  tv_weight: 0.2  # in units of the quiet Sun's texture, as is clip
  clip: 20.0

load:
  _target_: skysea.filaments.models.load_model

evaluate:
  _target_: skysea.vision.pixel_metrics.MaskEvaluator
  threshold: 0.5
  small_below_px: 50
  large_from_px: 200
  faint_below_levels: 45.0

scale:
  smoke:
    preprocess: {size: 1/4}
    evaluate: {small_below_px: 1/16, large_from_px: 1/16}
  quick:
    preprocess: {size: 1/2}
    evaluate: {small_below_px: 1/4, large_from_px: 1/4}

report:
  title: Solar filaments
  scores:
    _target_: skysea.vision.pixel_metrics.pixel_scores
  headline: f1
  metrics:
    accuracy: Accuracy
    precision: Precision
    recall: Recall
    f1: F1
    recall_small: Small recall
    recall_medium: Medium recall
    recall_large: Large recall
    recall_faint: Faint recall
    recall_strong: Strong recall
  tables:
    ablation:
      title: Ablation (the paper's table 3)
      metrics: [accuracy, precision, recall, f1]
    comparison:
      title: Comparison (the paper's table 4)
      metrics: [accuracy, precision, recall, f1]
    sizes:
      title: Recall by filament size and contrast
      metrics: [recall_small, recall_medium, recall_large, recall_faint, recall_strong]
      note: Recall is the share of labelled pixels found, among the filaments of each band.
  published:
    filaments_vnet: {accuracy: 0.9661, f1: 0.8168}
    filaments_vnet_improved: {accuracy: 0.9883, f1: 0.8385}
    filaments_unet: {accuracy: 0.9587, f1: 0.7834}
    filaments_resnet_unet: {accuracy: 0.9598, f1: 0.7947}
  claims:
    - {text: The three additions improve V-Net, better: filaments_vnet_improved, than: filaments_vnet, metric: f1}
    - {text: Inception alone improves V-Net, better: filaments_vnet_inception, than: filaments_vnet, metric: f1}
    - {text: Attention alone improves V-Net, better: filaments_vnet_attention, than: filaments_vnet, metric: f1}
    - {text: The additions find more of the small filaments, better: filaments_vnet_improved, than: filaments_vnet, metric: recall_small}
    - {text: The additions find more of the faint filaments, better: filaments_vnet_improved, than: filaments_vnet, metric: recall_faint}
    - {text: The improved V-Net beats thresholding, better: filaments_vnet_improved, than: filaments_threshold, metric: f1}
    - {text: The improved V-Net beats U-Net, better: filaments_vnet_improved, than: filaments_unet, metric: f1}
    - {text: The improved V-Net beats ResNet-UNet, better: filaments_vnet_improved, than: filaments_resnet_unet, metric: f1}
    - {text: ResNet-UNet beats U-Net, better: filaments_resnet_unet, than: filaments_unet, metric: f1}
    - {text: The compact model beats the improved V-Net, better: filaments_compact, than: filaments_vnet_improved, metric: f1, ours: true}
