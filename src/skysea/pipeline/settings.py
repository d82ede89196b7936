"""The typed shapes of params.yaml and of a composed config."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, StringConstraints

from skysea.pipeline.report_settings import ReportSettings
from skysea.pipeline.targets import Node

# Names become folders and parts of commands.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Overrides = dict[str, Any] | None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class PaperParams(_Strict):
    source: str | None = None
    ingest: Overrides = None
    preprocess: Overrides = None
    train: Overrides = None
    evaluate: Overrides = None


class AugmentationParams(_Strict):
    paper: Name
    method: Name
    label: str | None = None
    augment: Overrides = None


class SynthesisParams(AugmentationParams):
    """An augmentation that draws on a trained run."""

    run: Name


class Sweep(_Strict):
    setting: Annotated[str, StringConstraints(pattern=r"^(network|train)\.")]
    values: dict[Name, Annotated[list[int | float], Field(min_length=1)]]
    """By profile. In any other, the run keeps its usual value."""


class Variant(_Strict):
    """One more row of the tables, from the same weights."""

    label: str | None = None
    tables: list[Name] = []
    load: Overrides = None
    evaluate: Overrides = None


class RunParams(_Strict):
    paper: Name
    model: Name
    augment: Name
    label: str | None = None
    tables: list[Name] = []
    profiles: list[Name] | None = None
    seeds: PositiveInt | dict[Name, PositiveInt] | None = None
    """For every profile, or by profile."""
    start_from: str | None = None
    """A shipped model's name, or a model folder, whose weights the network starts with."""
    network: Overrides = None
    train: Overrides = None
    evaluate: Overrides = None
    sweep: Sweep | None = None
    variants: dict[Name, Variant] = {}


class Params(_Strict):
    profile: Name
    seeds: PositiveInt | None = None
    papers: Annotated[dict[Name, PaperParams], Field(min_length=1)]
    augmentations: dict[Name, AugmentationParams]
    syntheses: dict[Name, SynthesisParams]
    runs: Annotated[dict[Name, RunParams], Field(min_length=1)]

    @property
    def additions(self) -> dict[str, AugmentationParams]:
        """All that a run may name in `augment`."""
        return {**self.augmentations, **self.syntheses}


class Profile(_Strict):
    source: Literal["simulated", "public"]
    seeds: PositiveInt
    scores_mean_something: bool


class Source(_Strict):
    kind: Literal["simulated", "public", "folder"]
    measured_on: str
    credit: str
    is_injected: bool = False
    """Real backgrounds with modelled targets."""
    watch: list[str] = []
    """Files and folders whose change reruns `ingest`."""


class Config(_Strict):
    profile: Profile
    source: Source
    ingest: Node
    preprocess: Node
    network: Node
    train: Node | None = None
    """Absent for classical models, which tune themselves."""
    load: Node
    evaluate: Node
    report: ReportSettings
