import re
import shutil

import yaml
from commands import change_params, run

from skysea.files import read_csv, write_text


def test_the_guide_adds_a_paper_that_learns(root, copy_workspace, tmp_path, edit):
    folder, guide = copy_workspace(tmp_path), (root / "docs/sixth-paper.md").read_text(encoding="utf-8")
    shutil.copytree(root / "src", folder / "src")
    files = re.findall(r"(?ms)^`(\S+)`\n\n```\w+\n(.*?)```", guide)
    assert len(files) == 6
    for name, text in files:
        write_text(folder / name, text)
    rows = yaml.safe_load(re.search(r"(?s)`params.yaml`:\n\n```yaml\n(.*?)```", guide)[1])
    change_params(folder, lambda params: params.update(rows, augmentations={}, syntheses={}))
    shutil.copy(root / "pyproject.toml", folder)
    edit(folder / "pyproject.toml", "clouds | ", "clouds | craters | ")

    run(folder, "lint-imports --no-cache", PYTHONPATH=str(folder / "src"))
    run(folder, "dvc repro report@craters", PYTHONPATH=str(folder / "src"))
    assert min(float(row["f1"]) for row in read_csv(folder / "reports/quick/craters/comparison.csv")) > 0.8
    assert read_csv(folder / "reports/quick/craters/claims.csv")[0]["claim"] == "Dropout helps"
