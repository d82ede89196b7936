"""The `report` stage: a paper's tables, curves and galleries, and the page that shows them."""

import shutil
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from skysea.errors import InputError
from skysea.files import files_under, read_json, whole_file, write_csv, write_json, write_text
from skysea.pipeline.results import Results
from skysea.pipeline.tables import tables_of


def report(plan: dict[str, Any], runs: Path, augmented: Path, out: Path, metrics: Path, curves: Path) -> Results:
    # Follow the plan: the folder may also hold runs that params.yaml no longer lists.
    records = {row["run"]: read_json(runs / row["stage"] / "records.json")[row["run"]] for row in plan["rows"]}
    made = {name: entry | read_json(augmented / name / "summary.json") for name, entry in plan["augmentations"].items()}
    results = Results(plan | {"records": records, "augmentations": made})
    for folder in (out / "galleries", curves):
        folder.mkdir(parents=True, exist_ok=True)
    for run, stage in ((row["run"], row["stage"]) for row in plan["rows"]):
        for seed in range(len(records[run])):
            shutil.copyfile(runs / stage / f"{run}-seed{seed}.jpg", gallery_file(out, run, seed))
        if run == stage and (curve := records[run][0]["curve"]):
            write_csv(curves / f"{run}.csv", list(curve[0]), curve)
    for name in made:
        if (augmented / name / "gallery.jpg").exists():
            shutil.copyfile(augmented / name / "gallery.jpg", gallery_file(out, name, 0))
    write_json(metrics, results.metrics())
    write_report(results, out)
    return results


def gallery_file(folder: Path, run: str, seed: int) -> Path:
    return folder / "galleries" / f"{run}-seed{seed}.jpg"


def check_replaceable(folder: Path, paper: str) -> None:
    """Only an earlier report may be written over."""
    page = folder / "index.html"
    is_other_page = page.exists() and b"<title>skysea: " not in page.read_bytes()
    if is_other_page or (files_under(folder / paper) and not (folder / paper / "results.json").exists()):
        raise InputError(f"{folder} has an index.html or a {paper} folder of another kind; give --out another folder")


def write_report(results: Results, out: Path) -> None:
    """All that can be made from the records alone, with any galleries that are already in `out`."""
    write_json(out / "results.json", results.document)
    tables = tables_of(results)
    for table in tables:
        write_csv(out / f"{table.name}.csv", list(table.values[0]), table.values)
        write_text(out / f"{table.name}.md", table.markdown())
    plot_curves(results, out / "curves.png")
    predictions, samples = (
        {
            name: gallery_file(Path(out.name), name, 0).as_posix()
            for name in names
            if gallery_file(out, name, 0).exists()
        }
        for names in (results.main_rows, results.augmentations)
    )
    write_text(out / "section.html", _macros().section(results, tables, out.name, predictions, samples))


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
    trained = {
        run: records for run, records in results.records.items() if run in results.stages and records[0]["curve"]
    }
    headline = results.settings.metrics[results.settings.headlines[0]]
    for axes, key, title in zip(
        panels, ("loss", "validation"), ("Training loss", f"Validation {headline}"), strict=True
    ):
        for colour, (run, records) in enumerate(trained.items()):
            if key == "validation" and results.settings.headlines[0] not in results.estimates[run]:
                continue  # A generator has no such score.
            for record in records:
                steps, values = ([point[name] for point in record["curve"]] for name in ("step", key))
                label = results.labels[run].replace("$", r"\$") if record["seed"] == 0 else None
                dashes = ("-", "--", ":")[colour // 10 % 3]
                axes.plot(steps, values, marker=".", color=f"C{colour}", ls=dashes, label=label, linewidth=1)
        axes.set(xlabel="step", title=title, xscale="log")
        axes.tick_params(axis="x", which="minor", labelsize=7)
        axes.grid(alpha=0.3)
    if trained:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", fontsize="small")
    with whole_file(path) as partial:
        figure.savefig(partial, dpi=100)


def _macros() -> Any:
    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source).module
