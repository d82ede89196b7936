from skysea.pipeline.plan import write_plans
from skysea.pipeline.stage import stage_arguments

with stage_arguments() as (params, conf, out):
    write_plans(params, conf, out)
