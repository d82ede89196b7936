from skysea.files import read_json
from skysea.pipeline.stage import leave_out, stage_arguments

with stage_arguments() as (plan_file, data, out):
    if plan := read_json(plan_file):
        from skysea.pipeline.fitting import train
        from skysea.pipeline.tracking import LiveCurves

        train(plan, data, out, LiveCurves())
    else:
        leave_out(out)
