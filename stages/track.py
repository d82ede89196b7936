from skysea.pipeline.stage import stage_arguments
from skysea.pipeline.summary import track

with stage_arguments() as (plans, reports, published):
    print(track(plans, reports, published))
