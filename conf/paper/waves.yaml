# @package _global_
# Chen, Ma, Fang and Zou: gravity wave recognition with CycleGAN and YOLOv5s. See docs/waves.md.

preprocess:
  _target_: skysea.waves.dataset.prepare
  size: 512
  span_km: 512.0

load:
  _target_: skysea.waves.models.load_model
  merge: nms

evaluate:
  _target_: skysea.vision.box_evaluator.BoxEvaluator
  threshold: null  # each model's own, chosen in validation
  min_iou: 0.5
  faint_below_snr: 1.0
  strong_from_snr: 2.0

scale:
  smoke:
    preprocess: {size: 1/8}
  quick:
    preprocess: {size: 3/8}
  laptop:
    preprocess: {size: 1/2}

report:
  title: Gravity waves
  scores:
    _target_: skysea.vision.box_metrics.box_scores
  headline: ap
  metrics:
    ap: AP50
    precision: Precision
    recall: Recall
    recall_faint: Faint recall
    recall_medium: Medium recall
    recall_strong: Strong recall
    fid: FID
    kid: KID
  lower_is_better: [fid, kid]
  tables:
    likeness:
      title: Likeness of added samples to training images (the paper's table 1)
      metrics: [fid, kid]
      of_augmentations: true
      note: The features are timm/inception_v3.tv_in1k's, not the standard FID network's. Lower is more alike.
    multiples:
      title: How many samples of the masked CycleGAN to add (the paper's table 2)
      metrics: [ap]
      sweeps: true
    augmentations:
      title: Five ways to add samples (the paper's table 3)
      metrics: [ap]
      note: Of several multiples, the best in validation is shown.
    ablation:
      title: Ablation (the paper's table 5)
      metrics: [ap, precision, recall]
    comparison:
      title: Comparison (the paper's table 6)
      metrics: [ap, precision, recall]
    signal:
      title: Recall by signal-to-noise ratio
      metrics: [recall_faint, recall_medium, recall_strong]
  published:  # The ablation's values follow from the gains that the text states.
    waves_yolo: {ap: 0.661}
    waves_yolo+wbf: {ap: 0.696}
    waves_bifpn: {ap: 0.691}
    waves_bifpn+wbf: {ap: 0.714}
    waves_yolo_masked: {ap: 0.736}
    waves_yolo_masked@2: {ap: 0.736}
    waves_yolo_masked+wbf: {ap: 0.745}
    waves_bifpn_masked: {ap: 0.742}
    waves_bifpn_masked+wbf: {ap: 0.758}
    waves_faster_rcnn: {ap: 0.664}
    waves_yolov3: {ap: 0.695}
  claims:
    - {text: "CycleGAN lowers the FID of pasted images (by 36%, the paper says)", better: waves_plain_gan, than: waves_paste, metric: fid}
    - {text: "Masks lower it further (by 65%)", better: waves_masked_gan, than: waves_plain_gan, metric: fid}
    - {text: The masked GAN's samples help YOLOv5s, better: waves_yolo_masked, than: waves_yolo, metric: ap}
    - {text: The masked GAN's samples help RetinaNet, better: waves_retinanet_masked, than: waves_retinanet, metric: ap}
    - {text: Too many samples do harm, better: waves_yolo_masked@2, than: waves_yolo_masked@6, metric: ap}
    - {text: The masked GAN beats pasting, better: waves_yolo_masked, than: waves_yolo_paste, metric: ap}
    - {text: The masked GAN beats the plain one, better: waves_yolo_masked, than: waves_yolo_plain, metric: ap}
    - {text: The masked GAN beats affine changes, better: waves_yolo_masked, than: waves_yolo_affine, metric: ap}
    - {text: The masked GAN beats brightness and contrast, better: waves_yolo_masked, than: waves_yolo_brightness, metric: ap}
    - {text: BiFPN improves YOLOv5s, better: waves_bifpn, than: waves_yolo, metric: ap}
    - {text: WBF improves YOLOv5s, better: waves_yolo+wbf, than: waves_yolo, metric: ap}
    - {text: The full method beats YOLOv5s, better: waves_bifpn_masked+wbf, than: waves_yolo, metric: ap}
    - {text: The full method beats YOLOv3, better: waves_bifpn_masked+wbf, than: waves_yolov3, metric: ap}
    - {text: The full method beats Faster R-CNN, better: waves_bifpn_masked+wbf, than: waves_faster_rcnn, metric: ap}
    - {text: The compact model beats the full method, better: waves_compact, than: waves_bifpn_masked+wbf, metric: ap, ours: true}
