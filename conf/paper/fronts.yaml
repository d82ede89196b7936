# @package _global_
# Lang, Hu, Luo, Li and Shuai: Mask RCNN-CBAM for gust fronts. See docs/fronts.md.

preprocess:
  _target_: skysea.fronts.dataset.prepare
  size: 1024
  pixel_km: 0.5

load:
  _target_: skysea.fronts.models.load_model

evaluate:
  _target_: skysea.fronts.evaluator.FrontEvaluator
  threshold: null  # each model's own, chosen in validation
  min_iou: 0.3
  faint_below_db: 10.0
  strong_from_db: 25.0

scale:
  smoke:
    preprocess: {size: 1/16, pixel_km: 8}
  quick:
    preprocess: {size: 1/4, pixel_km: 2}
  laptop:
    preprocess: {size: 1/4, pixel_km: 2}

report:
  title: Gust fronts
  scores:
    _target_: skysea.fronts.evaluator.front_scores
  headline: ap
  metrics:
    ap: AP30
    pod: POD
    far: FAR
    csi: CSI
    miss_rate: Missed
    false_rate: False per true front
    recall_faint: Faint POD
    recall_medium: Medium POD
    recall_strong: Strong POD
    scans_hit: Scans hit (of 14)
    in_band: Detected line in the band
    line_found: Labelled line found within 2 km
    false_fronts: False fronts
  lower_is_better: [far, miss_rate, false_rate, false_fronts]
  tables:
    comparison:
      title: Comparison (the paper's table 5)
      metrics: [ap, pod, far, csi]
    rates:
      title: The paper's three rates
      metrics: [pod, miss_rate, false_rate]
      note: POD is the paper's rate of recognition.
    signal:
      title: Detection by contrast
      metrics: [recall_faint, recall_medium, recall_strong]
    kabx:
      title: The real event at KABX
      metrics: [scans_hit, in_band, line_found]
      test_set: kabx
      note: The lines of YOLOv5 and Faster R-CNN are the thin-line filter's best path through their boxes.
    front_free:
      title: False fronts on five real scans
      metrics: [false_fronts]
      test_set: front_free
  published:  # POD, FAR and CSI follow from 53 fronts found, 13 missed and 11 false.
    fronts_cbam: {ap: 0.778, pod: 0.803, far: 0.172, csi: 0.688, miss_rate: 0.197, false_rate: 0.167}
  claims:
    - {text: CBAM improves Mask R-CNN, better: fronts_cbam, than: fronts_mask_rcnn, metric: pod}
    - {text: CBAM does better than SE, better: fronts_cbam, than: fronts_se, metric: pod}
    - {text: Mask R-CNN + CBAM beats YOLOv5, better: fronts_cbam, than: fronts_yolo, metric: pod}
    - {text: Mask R-CNN + CBAM beats Faster R-CNN, better: fronts_cbam, than: fronts_faster_rcnn, metric: pod}
    - {text: Mask R-CNN + CBAM beats U-Net, better: fronts_cbam, than: fronts_unet, metric: pod}
    - {text: The compact model beats Mask R-CNN + CBAM, better: fronts_compact, than: fronts_cbam, metric: csi, ours: true}
