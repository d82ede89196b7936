from skysea.files import read_json
from skysea.pipeline.data import preprocess
from skysea.pipeline.stage import stage_arguments

with stage_arguments() as (plan, raw, out, unaugmented):
    preprocess(read_json(plan), raw, out, unaugmented)
