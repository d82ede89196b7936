from skysea.files import read_json
from skysea.pipeline.stage import leave_out, stage_arguments

with stage_arguments() as (plan_file, prepared, augmented, out):
    if plan := read_json(plan_file):
        from skysea.pipeline.fitting import train
        from skysea.pipeline.tracking import LiveCurves
        from skysea.vision.samples import DataFolders

        train(plan, DataFolders(prepared, augmented), out, LiveCurves())
    else:
        leave_out(out)
