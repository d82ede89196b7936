"""The report and the MLflow UI, in Chromium, from the published records."""

import re
import shutil
import subprocess

import pytest
from commands import ENVIRONMENT, mlflow_server
from mlflow import MlflowClient
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from skysea.cli import app

PAPERS = {
    "clouds": "Weather images",
    "eddies": "Ocean eddies",
    "filaments": "Solar filaments",
    "fronts": "Gust fronts",
    "waves": "Gravity waves",
}
pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def page():
    """Without a browser on the path, Playwright's own is used; scripts/browser.sh installs either."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found)
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(45_000)
        expect.set_options(timeout=45_000)
        yield page
        browser.close()


def test_the_report_shows_five_papers(root, page, tmp_path):
    for paper in PAPERS:
        CliRunner().invoke(app, ["report", str(root / f"results/laptop/{paper}.json"), "--out", str(tmp_path)])
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("h2")).to_have_text(list(PAPERS.values()))
    expect(page.locator("#filaments td.supported").first).to_be_visible()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5


@pytest.fixture
def ui(root, copy_workspace, tmp_path, free_port):
    folder = copy_workspace(tmp_path)
    subprocess.run(
        ["python", "stages/track.py", "none", "none", root / "results"], cwd=folder, env=ENVIRONMENT, check=True
    )
    with mlflow_server(folder, free_port, "mlflow.db") as url:
        yield url


def test_mlflow_lists_five_experiments_and_compares_two_runs(page, ui):
    page.goto(f"{ui}/#/experiments")
    for paper in PAPERS:
        expect(page.get_by_role("link", name=paper, exact=True)).to_be_visible()
    page.get_by_role("link", name="eddies", exact=True).click()
    page.wait_for_url(re.compile(r"experiments/\d+/\w"))
    page.get_by_role("button", name="Model training").click()
    names = [f"{model} (laptop, rate 0.03, seed 0)" for model in ("rotated", "horizontal")]
    for name in names:
        row = page.get_by_role("row").filter(has=page.get_by_role("link", name=name, exact=True))
        row.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Comparing 2 Runs").first).to_be_visible()
    expect(page.locator("tr", has_text="network.angles")).to_contain_text(re.compile(r"-15,\s*-30"))
    client = MlflowClient(ui)
    runs = client.search_runs([client.get_experiment_by_name("eddies").experiment_id])
    for run in (run for run in runs if run.info.run_name in names):
        expect(page.get_by_text(f"{run.data.metrics['test_f1']:.3f}".rstrip("0"), exact=True).first).to_be_attached()
