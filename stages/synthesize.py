from skysea.files import read_json
from skysea.pipeline.stage import leave_out, stage_arguments

with stage_arguments() as (plan_file, prepared, models, out):
    if plan := read_json(plan_file):
        from skysea.pipeline.data import synthesize

        synthesize(plan, prepared, models, out)
    else:
        leave_out(out)
