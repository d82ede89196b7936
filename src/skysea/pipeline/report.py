"""The `report` stage: a paper's tables, curves and galleries, and the page that shows them."""

import shutil
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from skysea.files import read_json, write_csv, write_json, write_text
from skysea.pipeline.tables import Results


def report(plan: dict[str, Any], runs: Path, out: Path, metrics: Path, curves: Path) -> Results:
    # Follow the plan: the folder may also hold runs that params.yaml no longer lists.
    records = {row["run"]: read_json(runs / row["run"] / "records.json") for row in plan["rows"]}
    results = Results(plan | {"records": records})
    for folder in (out / "galleries", curves):
        folder.mkdir(parents=True, exist_ok=True)
    for run, seeds in records.items():
        for seed in range(len(seeds)):
            shutil.copyfile(runs / run / f"seed{seed}.jpg", gallery_file(out, run, seed))
        if curve := seeds[0]["curve"]:
            write_csv(curves / f"{run}.csv", list(curve[0]), curve)
    write_json(metrics, results.metrics())
    write_report(results, out)
    return results


def gallery_file(folder: Path, run: str, seed: int) -> Path:
    return folder / "galleries" / f"{run}-seed{seed}.jpg"


def write_report(results: Results, out: Path) -> None:
    """All that can be made from the records alone, with any galleries that are already in `out`."""
    write_json(out / "results.json", results.document)
    tables = results.tables()
    for table in tables:
        write_csv(out / f"{table.name}.csv", list(table.values[0]), table.values)
        write_text(out / f"{table.name}.md", table.markdown())
    plot_curves(results, out / "curves.png")
    galleries = {run: gallery_file(Path(out.name), run, 0) for run in results.records}
    shown = {run: path.as_posix() for run, path in galleries.items() if (out.parent / path).exists()}
    write_text(out / "section.html", _macros().section(results, tables, out.name, shown))


def write_index(folder: Path, papers: list[str]) -> Path:
    """One page from the sections of those papers that have been reported."""
    files = [folder / paper / "section.html" for paper in papers]
    sections = [Markup(file.read_text(encoding="utf-8")) for file in files if file.exists()]
    write_text(folder / "index.html", _macros().page(folder.name, sections))
    return folder / "index.html"


def plot_curves(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4), layout="constrained")
    panels = figure.subplots(1, 2)
    trained = {run: records for run, records in results.records.items() if records[0]["curve"]}
    headline = results.settings.metrics[results.settings.headline]
    for axes, key, title in zip(
        panels, ("loss", "validation"), ("Training loss", f"Validation {headline}"), strict=True
    ):
        for colour, (run, records) in enumerate(trained.items()):
            for record in records:
                steps, values = ([point[name] for point in record["curve"]] for name in ("step", key))
                label = results.labels[run].replace("$", r"\$") if record["seed"] == 0 else None
                axes.plot(steps, values, ".-", color=f"C{colour}", label=label, linewidth=1)
        axes.set(xlabel="step", title=title, xscale="log")
        axes.grid(alpha=0.3)
    if trained:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    figure.savefig(path, dpi=100)


def _macros() -> Any:
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source).module
