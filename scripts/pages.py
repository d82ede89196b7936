"""Write the figures in the docs from the records: `python scripts/pages.py`, or with `--check` only compare.

A page marks each place with a pair of comments, `<!-- NAME -->` and `<!-- /NAME -->`.
"""

import re
import sys
from functools import cache
from pathlib import Path

from skysea.files import read_json, write_text
from skysea.pipeline.intervals import interval
from skysea.pipeline.results import Results
from skysea.pipeline.tables import markdown
from skysea.vision.loading import shipped_models
from skysea.vision.model_folder import read_description

ROOT = Path(__file__).parent.parent
# The metric, and the rows of the classical method, of the paper's and of ours.
HEADLINES = {
    "filaments": ("f1", "threshold", "vnet_improved", "compact"),
    "eddies": ("f1", "contours", "rotated", None),
    "waves": ("ap", "spectral", "bifpn_masked+wbf", "compact"),
    "fronts": ("ap", "thin_lines", "cbam", "compact"),
    "clouds": ("balanced_accuracy", "classic", "with_sau", "with_compact"),
}


@cache
def published(paper):
    return Results(read_json(ROOT / f"results/laptop/{paper}.json"))


def table(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def headlines():
    rows, hardware = [], set()
    for paper, (metric, *runs) in HEADLINES.items():
        results = published(paper)
        row = {"Paper": f"[{results.settings.title}](docs/{paper}.md#results)"}
        row |= {
            "Measured on": results.source["measured_on"].partition(" (")[0],
            "Score": results.settings.metrics[metric],
        }
        for heading, run in zip(("Classical", "The paper's method", "Ours"), runs, strict=True):
            row[heading] = f"{results.estimates[f'{paper}_{run}'][metric].value:.3f}" if run else ""
        rows.append(row | {"Published": str(results.settings.published.get(f"{paper}_{runs[1]}", {}).get(metric, ""))})
        hardware |= {seeds[0]["environment"]["hardware"] for seeds in results.records.values()}
    origin = f"Test scores in the `laptop` profile, on {', '.join(sorted(hardware))}. Each page names its commits."
    return f"{table(rows)}\n{origin}\n"


def card(paper):
    results, rows, metric = published(paper), [], HEADLINES[paper][0]
    for folder in sorted(shipped_models(paper).glob("*/")):
        made_by = read_description(folder).provenance
        record, estimate = results.records[made_by["run"]][made_by["seed"]], results.estimates[made_by["run"]][metric]
        if record["training_key"] != made_by["training_key"]:
            return "These models are not the published ones: see scripts/ship.py.\n"
        row = {"Name": f"`{folder.name}`", "Parameters": f"{record['parameters']:,}"}
        row[f"Test {results.settings.metrics[metric]}"] = f"{estimate.by_seed[made_by['seed']]:.3f}"
        row["95% interval of its seeds' mean"] = "{:.3f} to {:.3f}".format(*interval(estimate.draws))
        rows.append(row | {"Commit": record["environment"]["commit"], "Hardware": record["environment"]["hardware"]})
    return f"{table(rows)}\n{results.caption}\n"


def benchmark(name):
    if not (file := ROOT / f"benchmarks/records/{name}.json").exists():
        return "Not measured.\n"
    record = read_json(file)
    origin = "Measured at commit {commit} on {hardware} under {system}, with {data}.".format(**record)
    return f"{table(record['rows'])}\n{origin}\n"


def figures(name, page):
    if name == "results":
        return markdown(published(page.stem))
    return headlines() if name == "headlines" else card(page.parent.parent.name) if name == "card" else benchmark(name)


def written(page):
    block = r"(?s)(<!-- (\w+) -->\n).*?(?=<!-- /\2 -->)"
    return re.sub(block, lambda found: found[1] + figures(found[2], page), page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/skysea/*/shipped/README.md")]:
        if (text := written(page)) != page.read_text(encoding="utf-8"):
            if "--check" in sys.argv:
                sys.exit(f"{page} does not show what the records say; run scripts/pages.py")
            write_text(page, text)
