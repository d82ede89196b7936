"""Tables and MLflow, from the committed run records alone."""

import re
import subprocess
import sys

import pytest
from commands import mlflow_server
from mlflow import MlflowClient
from typer.testing import CliRunner

from skysea.cli import app
from skysea.files import read_csv, read_json, write_json
from skysea.pipeline.report import write_report
from skysea.pipeline.results import Results
from skysea.pipeline.tables import markdown
from skysea.pipeline.tracking import LiveCurves, Tracker


@pytest.fixture
def document(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return read_json(root / "results/laptop/filaments.json")


def test_the_docs_show_what_the_records_say(root):
    subprocess.run([sys.executable, root / "scripts/pages.py", "--check"], check=True)
    assert all("Test " in card.read_text() for card in root.glob("src/skysea/*/shipped/README.md"))


def test_every_link_in_the_docs_leads_somewhere(root):
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], (page, anchor)


def test_tables_are_rebuilt_without_models(root, tmp_path):
    result = CliRunner().invoke(app, ["report", str(root / "results/laptop/filaments.json"), "--out", str(tmp_path)])
    assert result.exit_code == 0
    rows = {row["run"]: row for row in read_csv(tmp_path / "filaments/ablation.csv")}
    assert (rows["filaments_vnet"]["f1_published"], rows["filaments_vnet_inception"]["f1_published"]) == ("0.8168", "")
    assert all(float(row["f1_low"]) < float(row["f1"]) < float(row["f1_high"]) for row in rows.values())
    assert "real data with people&#39;s labels" in (tmp_path / "index.html").read_text()


def test_a_simulated_score_never_stands_beside_a_published_one(document):
    for records in document["records"].values():
        records[0]["source"] |= {"kind": "simulated", "measured_on": "simulation"}
    text = markdown(Results(document))
    assert "0.8385" not in text
    assert text.count("not a reproduction") == 4


def test_a_users_label_stays_text(document, tmp_path):
    document["rows"][0]["label"] = "=1|<script>"
    write_report(Results(document), tmp_path)
    assert "<script>" not in (tmp_path / "section.html").read_text()
    assert r"=1\|\<script\>" in (tmp_path / "comparison.md").read_text()
    assert ",=1" not in (tmp_path / "comparison.csv").read_text()


@pytest.fixture
def server(tmp_path, free_port):
    with mlflow_server(tmp_path, free_port, "server.db") as url:
        yield url


def test_records_fill_the_server_that_the_environment_names(document, server, monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    for _ in range(2):
        Tracker("filaments").log_results(Results(document))
    client = MlflowClient(server)
    runs = {run.info.run_name: run for run in client.search_runs([Tracker("filaments").experiment])}
    assert len(client.search_runs([Tracker("filaments").experiment])) == 1 + sum(map(len, document["records"].values()))
    assert runs["empty (laptop)"].data.metrics["test_accuracy"] > 0.99
    assert "ablation.csv" in [file.path for file in client.list_artifacts(runs["tables (laptop)"].info.run_id)]
    assert not (tmp_path / "mlflow.db").exists()


def test_a_broken_tracking_store_does_not_stop_training(document, monkeypatch, capsys):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nonsense://store")
    curves = LiveCurves()
    for _ in range(2):
        curves(document["records"]["filaments_compact"][0])
    assert capsys.readouterr().err.count("cannot write to MLflow") == 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda document: document["report"]["scores"].update(_target_="os.mkdir"),
        lambda document: document.update(paper="../elsewhere"),
        lambda document: document.pop("rows"),
    ],
)
def test_someone_elses_results_run_no_code_and_stay_in_their_folder(document, spoil, tmp_path):
    spoil(document)
    write_json(tmp_path / "results.json", document)
    assert CliRunner().invoke(app, ["report", "results.json", "--out", "out"]).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["results.json"]
