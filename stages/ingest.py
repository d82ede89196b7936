from skysea.files import read_json
from skysea.pipeline.data import ingest
from skysea.pipeline.stage import stage_arguments

with stage_arguments() as (plan, out):
    ingest(read_json(plan), out)
