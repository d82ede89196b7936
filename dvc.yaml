# Runs and papers come from params.yaml. Each stage depends on its own file from `plan`,
# which holds that stage's settings and a fingerprint of its code.
stages:
  plan:
    cmd: python stages/plan.py params.yaml conf data/plan
    always_changed: true
    params:
      - params.yaml:
    outs:
      - data/plan

  ingest:
    foreach: ${papers}
    do:
      cmd: python stages/ingest.py data/plan/ingest/${key}.json data/${profile}/${key}/raw
      deps:
        - stages/ingest.py
        - data/plan/ingest/${key}.json
      outs:
        - data/${profile}/${key}/raw

  preprocess:
    foreach: ${papers}
    do:
      cmd: >-
        python stages/preprocess.py data/plan/preprocess/${key}.json
        data/${profile}/${key}/raw data/${profile}/${key}/prepared data/${profile}/${key}/augmented/none
      deps:
        - stages/preprocess.py
        - data/plan/preprocess/${key}.json
        - data/${profile}/${key}/raw
      outs:
        - data/${profile}/${key}/prepared
        - data/${profile}/${key}/augmented/none

  augment:
    foreach: ${augmentations}
    do:
      cmd: >-
        python stages/augment.py data/plan/augment/${key}.json
        data/${profile}/${item.paper}/prepared data/${profile}/${item.paper}/augmented/${key}
      deps:
        - stages/augment.py
        - data/plan/augment/${key}.json
        - data/${profile}/${item.paper}/prepared
      outs:
        - data/${profile}/${item.paper}/augmented/${key}

  train:
    foreach: ${runs}
    do:
      cmd: >-
        python stages/train.py data/plan/train/${key}.json
        data/${profile}/${item.paper}/prepared data/${profile}/${item.paper}/augmented/${item.augment}
        models/${profile}/${key}
      deps:
        - stages/train.py
        - data/plan/train/${key}.json
        - data/${profile}/${item.paper}/prepared
        - data/${profile}/${item.paper}/augmented/${item.augment}
      outs:
        - models/${profile}/${key}

  synthesize:
    foreach: ${syntheses}
    do:
      cmd: >-
        python stages/synthesize.py data/plan/synthesize/${key}.json data/${profile}/${item.paper}/prepared
        models/${profile}/${item.run} data/${profile}/${item.paper}/augmented/${key}
      deps:
        - stages/synthesize.py
        - data/plan/synthesize/${key}.json
        - data/${profile}/${item.paper}/prepared
        - models/${profile}/${item.run}
      outs:
        - data/${profile}/${item.paper}/augmented/${key}

  evaluate:
    foreach: ${runs}
    do:
      cmd: >-
        python stages/evaluate.py data/plan/evaluate/${key}.json
        data/${profile}/${item.paper}/prepared models/${profile}/${key}
        reports/${profile}/runs/${item.paper}/${key}
      deps:
        - stages/evaluate.py
        - data/plan/evaluate/${key}.json
        - data/${profile}/${item.paper}/prepared
        - models/${profile}/${key}
      outs:
        - reports/${profile}/runs/${item.paper}/${key}

  report:
    foreach: ${papers}
    do:
      cmd: >-
        python stages/report.py data/plan/report/${key}.json reports/${profile}/runs/${key} data/${profile}/${key}/augmented
        reports/${profile}/${key} reports/${profile}/metrics/${key}.json reports/${profile}/curves/${key}
      deps:
        - stages/report.py
        - data/plan/report/${key}.json
        - reports/${profile}/runs/${key}
        - data/${profile}/${key}/augmented
      outs:
        - reports/${profile}/${key}
      metrics:
        - reports/${profile}/metrics/${key}.json
      plots:
        - reports/${profile}/curves/${key}:
            x: step
            y: validation

  track:
    cmd: python stages/track.py data/plan/report reports results
    always_changed: true
    deps:
      - reports/${profile}/metrics
