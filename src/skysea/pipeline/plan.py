"""The `plan` stage: one file for each later stage, with its settings and a fingerprint of its code."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import digest, write_json
from skysea.pipeline.compose import compose_run, read_params
from skysea.pipeline.fingerprint import code_fingerprint, listing_fingerprint
from skysea.pipeline.settings import Config, Params
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import Node, check, suggestion, targets_in

_STAGE_CODE = {
    "ingest": ["skysea.pipeline.data"],
    "preprocess": ["skysea.pipeline.data"],
    "augment": ["skysea.pipeline.data"],
    "train": ["skysea.pipeline.fitting"],
    "evaluate": ["skysea.pipeline.evaluation"],
    "report": ["skysea.pipeline.report"],
}


def write_plans(params_file: Path, conf: Path, out: Path) -> None:
    for name, plan in make_plans(read_params(params_file), conf).items():
        write_json(out / f"{name}.json", plan)


def make_plans(params: Params, conf: Path) -> dict[str, dict[str, Any]]:
    """Plans by `<stage>/<paper or run>`. A run that the profile leaves out has an empty plan."""
    configs = {name: compose_run(conf, params, name) for name in params.runs}
    plans: dict[str, dict[str, Any]] = {}
    for name, config in configs.items():
        _check_run(name, config, params)
        plans |= _run_plans(name, config, params)
    for paper in params.papers:
        own = {name: config for name, config in configs.items() if params.runs[name].paper == paper}
        active = [name for name in own if plans[f"train/{name}"]]
        if not active:
            raise InputError(f"papers.{paper} has no run in the {params.profile} profile")
        plans |= _paper_plans(paper, own[active[0]], active, params)
    for name, plan in plans.items():
        if plan:
            plan["code"] = code_fingerprint([*_STAGE_CODE[name.split("/")[0]], *targets_in(plan)])
    return plans


def _run_plans(name: str, config: Config, params: Params) -> dict[str, dict[str, Any]]:
    run = params.runs[name]
    if run.profiles is not None and params.profile not in run.profiles:
        return {f"train/{name}": {}, f"evaluate/{name}": {}}
    seeds = (run.seeds or params.seeds or config.profile.seeds) if config.train else 1
    identity = {"paper": run.paper, "run": name, "profile": params.profile}
    return {
        f"train/{name}": identity | {"seeds": seeds, "network": config.network, "train": config.train},
        f"evaluate/{name}": {
            "seeds": seeds,
            "network": config.network,
            "load": config.load,
            "evaluate": config.evaluate,
        },
    }


def _paper_plans(paper: str, config: Config, runs: list[str], params: Params) -> dict[str, dict[str, Any]]:
    rows = [
        {"run": name, "label": params.runs[name].label or name, "tables": params.runs[name].tables} for name in runs
    ]
    return {
        f"ingest/{paper}": {
            "source": config.source.model_dump(exclude={"watch"}),
            "ingest": config.ingest,
            "files": listing_fingerprint(config.source.watch),
        },
        f"preprocess/{paper}": {"preprocess": config.preprocess},
        f"augment/{paper}": {"augment": config.augment},
        f"report/{paper}": {
            "paper": paper,
            "profile": params.profile,
            "scores_mean_something": config.profile.scores_mean_something,
            "report": config.report.model_dump(),
            "rows": rows,
        },
    }


def _check_run(name: str, config: Config, params: Params) -> None:
    report = config.report
    for section in ("ingest", "preprocess", "augment", "network", "train", "load", "evaluate"):
        if node := getattr(config, section):
            _check_once(node, f"{name}: {section}")
    for table in params.runs[name].tables:
        if table not in report.tables:
            raise InputError(f"runs.{name}.tables: there is no table {table!r}; {suggestion(table, report.tables)}")
    used = [report.headline, *(claim.metric for claim in report.claims)]
    used += [metric for table in report.tables.values() for metric in table.metrics]
    used += [metric for values in report.published.values() for metric in values]
    for metric in used:
        if metric not in report.metrics:
            raise InputError(f"report: there is no metric {metric!r}; {suggestion(metric, report.metrics)}")


def _check_once(node: Node, where: str) -> None:
    """Checking imports the target, torch included, so a node that passed is remembered."""
    code = code_fingerprint(["skysea.pipeline.targets", *targets_in(node)])
    passed = state_folder("checked") / digest([node, code])
    if not passed.exists():
        check(node, where)
        passed.touch()
