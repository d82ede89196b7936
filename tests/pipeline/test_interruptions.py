"""Each kind of stage is killed, and runs out of disk, in the middle of writing."""

import subprocess

from commands import ENVIRONMENT, keep_runs, run, stages

from skysea.files import files_under, read_csv

STAGES = {
    "ingest": "fronts",
    "preprocess": "fronts",
    "augment": "fronts_paper",
    "train": "clouds_compact",
    "synthesize": "clouds_compact_images",
    "evaluate": "clouds_classic_compact",
    "report": "clouds",
}
# Python runs this in every process. It strikes just as the stage's first output is about to get its name.
FAULT = """
import os, resource, sys

def strike(event, arguments):
    if event == "os.rename" and ".skysea" not in str(arguments[1]):
        os.killpg(0, 9)

if os.environ["FAULTY_STAGE"] in " ".join(sys.orig_argv[1:3]) and "stages/" in sys.orig_argv[1]:
    if os.environ["FAULT"] == "kill":
        sys.addaudithook(strike)
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))
"""
TIMINGS = {"latency_ms", "frames_per_second", "peak_memory_mb", "training_seconds"}


def results(folder):
    tables = {
        path.relative_to(folder): [{k: v for k, v in row.items() if k not in TIMINGS} for row in read_csv(path)]
        for path in folder.glob("reports/smoke/*/*.csv")
    }
    files = [*files_under(folder / "data/smoke"), *folder.glob("models/**/*.safetensors")]
    return tables | {path.relative_to(folder): path.read_bytes() for path in files}


def test_the_rerun_matches_an_undisturbed_run(copy_workspace, run_stages, tmp_path):
    calm, rough = (copy_workspace(tmp_path / name) for name in ("calm", "rough"))
    for folder in (calm, rough):
        keep_runs(folder, "clouds_compact", "clouds_classic_compact", "fronts_yolo")
    run_stages(calm)
    (tmp_path / "sitecustomize.py").write_text(FAULT)
    for kind, name in STAGES.items():
        settings = ENVIRONMENT | {"PYTHONPATH": str(tmp_path), "FAULTY_STAGE": f"{kind}/{name}.json"}
        for fault, status in (("kill", -9), ("full", 255)):
            options = {"cwd": rough, "env": settings | {"FAULT": fault}, "text": True, "start_new_session": True}
            done = subprocess.run(["dvc", "repro", f"{kind}@{name}"], capture_output=True, **options)
            assert f"{kind}@{name}" in stages(done.stdout)
            assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
            assert f"{kind}@{name}:" not in (rough / "dvc.lock").read_text()
    run(rough, "dvc repro report")
    assert len(results(calm)) > 50
    assert results(rough) == results(calm)
