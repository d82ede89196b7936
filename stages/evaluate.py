from skysea.files import read_json
from skysea.pipeline.stage import leave_out, stage_arguments

with stage_arguments() as (plan_file, data, models, out):
    if plan := read_json(plan_file):
        from skysea.pipeline.evaluation import evaluate

        evaluate(plan, data, models, out)
    else:
        leave_out(out)
