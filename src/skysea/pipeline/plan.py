"""The `plan` stage: one file for each later stage, with its settings and a fingerprint of its code."""

from pathlib import Path
from typing import Any

from skysea.errors import InputError
from skysea.files import digest, folder_digest, write_json
from skysea.pipeline.compose import compose_augmentation, compose_run, read_params
from skysea.pipeline.fingerprint import code_fingerprint, listing_fingerprint
from skysea.pipeline.settings import Config, Params, RunParams
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import TARGET, Node, arguments, check, suggestion, targets_in, with_setting

_STAGE_CODE = {
    "ingest": ["skysea.pipeline.data"],
    "preprocess": ["skysea.pipeline.data"],
    "augment": ["skysea.pipeline.data"],
    "synthesize": ["skysea.pipeline.data"],
    "train": ["skysea.pipeline.fitting"],
    "evaluate": ["skysea.pipeline.evaluation"],
    "report": ["skysea.pipeline.report"],
}


def write_plans(params_file: Path, conf: Path, out: Path) -> None:
    for name, plan in make_plans(read_params(params_file), conf).items():
        write_json(out / f"{name}.json", plan)


def make_plans(params: Params, conf: Path) -> dict[str, dict[str, Any]]:
    """Plans by `<stage>/<name>`. What the profile leaves out has an empty plan."""
    configs = {name: compose_run(conf, params, name) for name in params.runs}
    plans: dict[str, dict[str, Any]] = {}
    for name, config in configs.items():
        _check_run(name, config, params)
        plans |= _run_plans(conf, name, config, params)
    active = {name: run for name, run in params.runs.items() if plans[f"train/{name}"]}
    for name in params.additions:
        _check_once(node := compose_augmentation(conf, params, name), f"{name}: augment")
        wanted = {"augment": node} if any(run.augment == name for run in active.values()) else {}
        plans[f"{'synthesize' if name in params.syntheses else 'augment'}/{name}"] = wanted
    for name, entry in params.syntheses.items():
        usable = active if plans[f"synthesize/{name}"] else params.runs
        if entry.run not in (own := [key for key, run in usable.items() if run.paper == entry.paper]):
            raise InputError(
                f"syntheses.{name}.run is {entry.run!r}, which this profile lacks; {suggestion(entry.run, own)}"
            )
    for paper in params.papers:
        runs = [name for name, run in active.items() if run.paper == paper]
        if not runs:
            raise InputError(f"papers.{paper} has no run in the {params.profile} profile")
        plans |= _paper_plans(paper, configs[runs[0]], runs, params)
    for name, plan in plans.items():
        if plan:
            plan["code"] = code_fingerprint([*_STAGE_CODE[name.split("/")[0]], *targets_in(plan)])
    return plans


def _run_plans(conf: Path, name: str, config: Config, params: Params) -> dict[str, dict[str, Any]]:
    run = params.runs[name]
    own_seeds = run.seeds.get(params.profile) if isinstance(run.seeds, dict) else run.seeds
    seeds = (own_seeds or params.seeds or config.profile.seeds) if config.train else 1
    train = {"paper": run.paper, "run": name, "profile": params.profile, "seeds": seeds}
    train |= {"network": config.network, "train": config.train, "sweep": None}
    is_left_out = run.profiles is not None and params.profile not in run.profiles
    if run.start_from and not is_left_out:
        train["start_from"] = _start(name, config, params)
    rows = {name: {"folder": ".", "load": config.load, "evaluate": config.evaluate}}
    for key, variant in run.variants.items():
        varied = compose_run(conf, params, name, variant)
        _check_run(name, varied, params)
        rows[f"{name}+{key}"] = {"folder": ".", "load": varied.load, "evaluate": varied.evaluate}
    if run.sweep and (values := _swept_values(run, params)):
        train["sweep"] = {"setting": run.sweep.setting, "values": values}
        section = run.sweep.setting.partition(".")[0]
        for value in values:
            try:
                _check_once(with_setting(train, run.sweep.setting, value)[section], section)
            except InputError as error:
                raise InputError(f"runs.{name}.sweep: {error}") from error
            rows[f"{name}@{value}"] = rows[name] | {"folder": f"sweep/{value}"}
    if is_left_out:
        return {f"train/{name}": {}, f"evaluate/{name}": {}}
    return {f"train/{name}": train, f"evaluate/{name}": {"seeds": seeds, "network": config.network, "rows": rows}}


def _start(name: str, config: Config, params: Params) -> dict[str, str]:
    """The model's digest is in the plan, so that other weights under the same name rerun the training."""
    from skysea.vision.loading import find_model
    from skysea.vision.model_folder import read_description

    run, where = params.runs[name], f"runs.{name}.start_from"
    try:
        folder = find_model(str(run.start_from), run.paper)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    if folder.resolve().is_relative_to(Path("models", params.profile).resolve()):
        raise InputError(f"{where} is an output of this profile, which DVC may delete; copy it elsewhere first")
    model = read_description(folder)
    is_same = (model.subject, model.architecture) == (run.paper, config.network[TARGET].rpartition(".")[2])
    if not (config.train and is_same and arguments(config.network).items() <= model.arguments.items()):
        raise InputError(f"{where} is a {model.architecture} of {model.subject} with {model.arguments}, unlike it")
    return {"model": str(run.start_from), "digest": folder_digest(folder)}


def _swept_values(run: RunParams, params: Params) -> list[int | float]:
    return list(dict.fromkeys(run.sweep.values.get(params.profile, []))) if run.sweep else []


def _rows(name: str, params: Params) -> list[dict[str, Any]]:
    """A run's rows in the tables: its own, its variants' and its sweep's."""
    run = params.runs[name]
    row = {"run": name, "stage": name, "label": run.label or name, "tables": run.tables, "in_sweep": False}
    rows = [row]
    for key, variant in run.variants.items():
        rows.append(row | {"run": f"{name}+{key}", "label": variant.label or f"{name}+{key}", "tables": variant.tables})
    return rows + [row | {"run": f"{name}@{value}", "in_sweep": True} for value in _swept_values(run, params)]


def _paper_plans(paper: str, config: Config, runs: list[str], params: Params) -> dict[str, dict[str, Any]]:
    used = {params.runs[name].augment for name in runs}
    return {
        f"ingest/{paper}": {
            "source": config.source.model_dump(exclude={"watch"}),
            "ingest": config.ingest,
            "files": listing_fingerprint(config.source.watch),
        },
        f"preprocess/{paper}": {"preprocess": config.preprocess},
        f"report/{paper}": {
            "paper": paper,
            "profile": params.profile,
            "scores_mean_something": config.profile.scores_mean_something,
            "report": config.report.model_dump(),
            "rows": [row for name in runs for row in _rows(name, params)],
            "augmentations": {
                name: {"label": entry.label or name} for name, entry in params.additions.items() if name in used
            },
        },
    }


def _check_run(name: str, config: Config, params: Params) -> None:
    report, run = config.report, params.runs[name]
    for section in ("ingest", "preprocess", "network", "train", "load", "evaluate"):
        if node := getattr(config, section):
            _check_once(node, f"{name}: {section}")
    for table in [*run.tables, *(table for variant in run.variants.values() for table in variant.tables)]:
        if table not in report.tables:
            raise InputError(f"runs.{name}.tables: there is no table {table!r}; {suggestion(table, report.tables)}")
    used = [*report.headlines, *(claim.metric for claim in report.claims)]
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
