"""What a paper's config says about its tables and claims."""

from pydantic import BaseModel, ConfigDict


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TableSettings(_Strict):
    title: str
    metrics: list[str]
    by_group: bool = False
    """A row for each run in each test group."""
    costs: bool = False
    """Further columns for memory and time."""
    note: str = ""


class Claim(_Strict):
    """That the run `better` scores higher in `metric` than the run `than`."""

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
    headline: str
    tables: dict[str, TableSettings]
    published: dict[str, dict[str, float]]
    claims: list[Claim]
