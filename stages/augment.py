from skysea.files import read_json
from skysea.pipeline.data import augment
from skysea.pipeline.stage import stage_arguments

with stage_arguments() as (plan, prepared, out):
    augment(read_json(plan), prepared, out)
