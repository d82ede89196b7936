"""One run's config: conf/ composed by Hydra, scaled by the profile, then overridden by params.yaml."""

from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import hydra
import yaml
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, ValidationError

from skysea.errors import InputError
from skysea.files import digest, folder_digest, read_json, write_json
from skysea.pipeline.settings import Config, PaperParams, Params, Variant
from skysea.pipeline.stage import state_folder
from skysea.pipeline.targets import Node, suggestion
from skysea.vision.samples import NO_AUGMENTATION

Model = TypeVar("Model", bound=BaseModel)
_UNREADABLE = (OSError, UnicodeError, yaml.YAMLError, OmegaConfBaseException, HydraException)


def read_params(path: Path) -> Params:
    try:
        return _typed(Params, OmegaConf.to_container(OmegaConf.load(path), resolve=True), str(path))
    except _UNREADABLE as error:
        raise InputError(f"cannot read {path}: {error}") from error


def compose_run(conf: Path, params: Params, name: str, variant: Variant | None = None) -> Config:
    run = params.runs[name]
    paper = _paper(conf, params, run.paper, f"runs.{name}")
    _require(conf / "model" / run.paper, run.model, f"runs.{name}.model")
    for key, profiles in (("profiles", run.profiles), ("seeds", run.seeds), ("sweep", run.sweep and run.sweep.values)):
        for profile in profiles if isinstance(profiles, list | dict) else []:
            _require(conf / "profile", profile, f"runs.{name}.{key}")
    own_paper = [key for key, entry in params.additions.items() if entry.paper == run.paper]
    if run.augment not in [NO_AUGMENTATION, *own_paper]:
        known = suggestion(run.augment, [NO_AUGMENTATION, *own_paper])
        raise InputError(f"runs.{name}.augment is {run.augment!r}; {known}")

    source = paper.source or _composed(conf, f"+profile={params.profile}")["profile"]["source"]
    kind = source if source in ("simulated", "public") else "folder"
    choices = [f"+paper={run.paper}", f"+source={run.paper}/{kind}", f"+model={run.paper}/{run.model}"]
    config = _in_profile(conf, params.profile, *choices)
    if kind == "folder":
        folder = Path(source).expanduser()
        if not folder.is_dir():
            raise InputError(f"papers.{run.paper}.source is {source!r}: not simulated, public or an existing folder")
        if folder.resolve().is_relative_to(Path("data", params.profile, run.paper).resolve()):
            raise InputError(f"papers.{run.paper}.source is among the outputs, which DVC deletes; move it first")
        config = _overridden(config, {"ingest": {"folder": str(folder)}, "source": {"watch": [str(folder)]}})
    shared = paper.model_dump(exclude={"source"}, exclude_unset=True)
    own = run.model_dump(include={"network", "train", "evaluate"})
    if "train" not in config:
        shared.pop("train", None)
        if _overridden({}, own.pop("train") or {}):
            raise InputError(f"runs.{name}.train does not apply: {run.model} is not a network")
    for overrides in (shared, own, variant.model_dump(include={"load", "evaluate"}) if variant else {}):
        config = _overridden(config, overrides)
    return _typed(Config, config, f"conf/, for {name}")


def compose_augmentation(conf: Path, params: Params, name: str) -> Node:
    entry, where = params.additions[name], f"{'syntheses' if name in params.syntheses else 'augmentations'}.{name}"
    if name == NO_AUGMENTATION or name in params.runs or name in params.syntheses.keys() & params.augmentations.keys():
        raise InputError(f"{where} needs a name of its own")
    _paper(conf, params, entry.paper, where)
    _require(conf / "augment" / entry.paper, entry.method, f"{where}.method")
    config = _in_profile(conf, params.profile, f"+augment={entry.paper}/{entry.method}")
    if extra := config.keys() ^ {"profile", "augment"}:
        raise InputError(f"conf/augment/{entry.paper}/{entry.method}.yaml must hold only augment and scale: {extra}")
    return _overridden(config["augment"], entry.augment or {})


def _paper(conf: Path, params: Params, name: str, where: str) -> PaperParams:
    if name not in params.papers:
        raise InputError(f"{where}.paper is {name!r}; {suggestion(name, params.papers)}")
    _require(conf / "profile", params.profile, "profile")
    _require(conf / "paper", name, "papers")
    return params.papers[name]


def _in_profile(conf: Path, profile: str, *choices: str) -> dict[str, Any]:
    config = _composed(conf, f"+profile={profile}", *choices)
    scales = config.get("scale", {})
    for name in scales:
        _require(conf / "profile", name, "scale")
    return _scaled({key: config[key] for key in config if key != "scale"}, scales.get(profile, {}), "scale")


@cache
def _composed(conf: Path, *choices: str) -> dict[str, Any]:
    """Hydra takes seconds over all the papers, so what it makes of an unchanged conf/ is kept."""
    kept = state_folder("composed") / digest([choices, folder_digest(conf)])
    try:
        if not kept.exists():
            with hydra.initialize_config_dir(str(conf.resolve()), version_base="1.3"):
                composed = OmegaConf.to_container(hydra.compose(overrides=list(choices)))
            write_json(kept, composed)
        config = read_json(kept)
        # Interpolations may read the environment, so they are resolved afresh.
        if "${" in str(config):
            config = OmegaConf.to_container(OmegaConf.create(config), resolve=True)
    except _UNREADABLE as error:
        raise InputError(f"cannot compose {' '.join(choices)}: {error}") from error
    return config


def _require(group: Path, choice: str, where: str) -> None:
    choices = [path.stem for path in group.glob("*.yaml")]
    if choice not in choices:
        raise InputError(f"{where}: there is no {group / choice}.yaml; {suggestion(choice, choices)}")


def _scaled(value: Any, factor: Any, where: str) -> Any:
    """Profiles multiply values and never replace them, so an edit in conf/ shows in every profile."""
    if isinstance(factor, dict) and isinstance(value, str):
        return factor.get(value, value)  # A name cannot be multiplied: it is swapped, if it is the one expected.
    if isinstance(factor, dict):
        for key in factor:
            if not isinstance(value, dict) or key not in value:
                known = suggestion(key, value if isinstance(value, dict) else [])
                raise InputError(f"{where}.{key} in conf/ has no setting to scale; {known}")
        return value | {key: _scaled(value[key], factor[key], f"{where}.{key}") for key in factor}
    if isinstance(value, list) and isinstance(factor, list) and len(value) == len(factor):
        return [_scaled(item, own, where) for item, own in zip(value, factor, strict=True)]
    if isinstance(value, list):
        return [_scaled(item, factor, where) for item in value]
    try:
        product = Fraction(str(value)) * Fraction(str(factor))
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"{where} in conf/ cannot multiply {value!r} by {factor!r}") from error
    return max(min(value, 1), round(product)) if isinstance(value, int) else float(product)


def _overridden(config: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Null leaves a setting as it is. An unknown key is kept even then, for the check to name."""
    merged = dict(config)
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(config.get(key), dict):
            merged[key] = _overridden(config[key], value)
        elif value is not None or (config and key not in config):
            merged[key] = value
    return merged


def _typed(model: type[Model], document: Any, where: str) -> Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))} "
            + ("is not a setting" if fault["type"] == "extra_forbidden" else f"is wrong: {fault['msg']}")
            for fault in error.errors()
        )
        raise InputError(f"{where}: {'; '.join(faults)}") from error
