"""What a paper's config says about its tables and claims."""

from pydantic import BaseModel, ConfigDict


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TableSettings(_Strict):
    title: str
    metrics: list[str]
    by_group: bool = False
    """A row for each run in each test group."""
    by_class: str | None = None
    """Further columns for the scores that are named `<this>:<class>`."""
    costs: bool = False
    """Further columns for memory and time."""
    sweeps: bool = False
    """A row for each value that a run sweeps, in place of its best."""
    of_augmentations: bool = False
    """A row for each augmentation that has these scores."""
    test_set: str | None = None
    """Scores on one of the source's further test sets, if it has that one."""
    note: str = ""


class Claim(_Strict):
    """That the row or augmentation `better` does better in `metric` than `than`."""

    text: str
    better: str
    than: str
    metric: str
    ours: bool = False


class ReportSettings(_Strict):
    title: str
    scores: dict[str, str]
    """A `_target_` that turns summed counts into metrics."""
    metrics: dict[str, str]
    """Each metric's heading."""
    lower_is_better: list[str] = []
    headline: str | list[str]
    """Of several, each run has the first that it is scored in."""
    tables: dict[str, TableSettings]
    published: dict[str, dict[str, float]]
    claims: list[Claim]

    @property
    def headlines(self) -> list[str]:
        return [self.headline] if isinstance(self.headline, str) else self.headline
