from skysea.files import read_json
from skysea.pipeline.report import report, write_index
from skysea.pipeline.stage import stage_arguments
from skysea.pipeline.tracking import Tracker, tracking_faults

with stage_arguments() as (plan, runs, augmented, out, metrics, curves):
    results = report(read_json(plan), runs, augmented, out, metrics, curves)
    print("Report:", write_index(out.parent, sorted(file.stem for file in plan.parent.glob("*.json"))))
    # So that a paper which is run on its own leaves its scores in MLflow too.
    with tracking_faults(fatal=False):
        Tracker(results.paper).log_results(results, out)
