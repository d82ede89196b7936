from skysea.files import read_json
from skysea.pipeline.report import write_index
from skysea.pipeline.results import Results
from skysea.pipeline.stage import stage_arguments
from skysea.pipeline.tracking import Tracker, tracking_faults

with stage_arguments() as (plans, reports, published):
    current = [read_json(file) for file in sorted(plans.glob("*.json"))]
    files = [*reports.glob("*/*/results.json"), *published.glob("*/*.json")]
    with tracking_faults(fatal=True):
        for file in files:
            results = Results(read_json(file))
            Tracker(results.paper).log_results(results, file.parent)

    for plan in current:
        if (file := reports / plan["profile"] / plan["paper"] / "results.json").exists():
            print(Results(read_json(file)).headlines())
    if current:
        # A report that DVC restored from its cache has not refreshed the page.
        print("Report:", write_index(reports / current[0]["profile"], [plan["paper"] for plan in current]))
