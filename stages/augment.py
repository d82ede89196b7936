from skysea.files import read_json
from skysea.pipeline.data import augment
from skysea.pipeline.stage import leave_out, stage_arguments

with stage_arguments() as (plan_file, prepared, out):
    if plan := read_json(plan_file):
        augment(plan, prepared, out)
    else:
        leave_out(out)
