# @package _global_
# Du et al.: ocean eddy detection with multi-scale rotated anchors. See docs/eddies.md.

preprocess:
  _target_: skysea.eddies.dataset.prepare
  pixels_per_degree: 32
  colour_scale_m: 0.2
  contour_step_m: 0.02
  arrow_spacing_px: 16

load:
  _target_: skysea.eddies.models.load_model

evaluate:
  _target_: skysea.eddies.evaluator.EddyEvaluator
  threshold: null  # each model's own, chosen in validation
  min_iou: 0.4
  margin_deg: 0.75
  elongated_from: 1.8
  weak_below_m: 0.02

report:
  title: Ocean eddies
  scores:
    _target_: skysea.vision.box_metrics.box_scores
  headline: f1
  metrics:
    precision: Precision
    recall: Recall
    f1: F1
    precision_common: Ellipse precision
    recall_common: Ellipse recall
    f1_common: Ellipse F1
    recall_elongated: Elongated recall
    recall_round: Round recall
    recall_weak: Weak recall
    recall_strong: Strong recall
  tables:
    comparison:
      title: Rotated against horizontal, each on its own boxes (the paper's table 1)
      metrics: [precision, recall, f1]
    common:
      title: The same on a common footing
      metrics: [precision_common, recall_common, f1_common]
      note: Each box's inscribed ellipse is matched to the eddy's own ellipse.
    kinds:
      title: Recall by shape and strength
      metrics: [recall_elongated, recall_round, recall_weak, recall_strong]
      note: Matched as ellipses.
    costs:
      title: Memory and time (the paper's table 2)
      metrics: [f1]
      costs: true
      note: A frame is a 600 px tile. Memory is the peak of the whole evaluating process.
    augmentation:
      title: With and without augmentation (the paper's table 3)
      metrics: [precision, recall, f1]
    seas:
      title: Unseen seas (the paper's table 4)
      metrics: [precision, recall, f1]
      by_group: true
  published: {}  # The paper's text gives no value from its tables.
  claims:
    - {text: "Rotated anchors raise precision (by 8%, the paper says)", better: eddies_rotated, than: eddies_horizontal, metric: precision}
    - {text: Rotated anchors raise precision on a common footing, better: eddies_rotated, than: eddies_horizontal, metric: precision_common}
    - {text: Rotated anchors score better overall, better: eddies_rotated, than: eddies_horizontal, metric: f1_common}
    - {text: Rotated anchors find more of the elongated eddies, better: eddies_rotated, than: eddies_horizontal, metric: recall_elongated}
    - {text: Augmentation finds more eddies, better: eddies_rotated, than: eddies_rotated_plain, metric: recall}
    - {text: Closed contours beat the network, better: eddies_contours, than: eddies_rotated, metric: f1, ours: true}
