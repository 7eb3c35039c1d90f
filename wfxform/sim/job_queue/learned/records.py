"""How the learned batch strategies are run and trained, and why the inspector rejected a job."""

from math import inf
from os import PathLike

from msgspec import Struct

from wfxform.model.errors import BadInput

REWARDS = ("slowdown", "capability")


class Learning(Struct, frozen=True, kw_only=True):
    """The options of `simulate_batch` for its learned strategies."""

    weights: str | PathLike[str] | None = None
    """By default those that come with wfxform."""
    patience_s: float = inf
    """After this wait a network has no more say over a job."""
    base: str | None = None
    """The heuristic to inspect. By default the one that the weights were trained on, or sjf."""
    queues: tuple[str, ...] = ()
    """Those to inspect; by default all."""
    explain: bool = False

    def __post_init__(self) -> None:
        if not self.patience_s >= 0:
            raise BadInput("the patience is a time, from 0 up.")


class Rejection(Struct, frozen=True, gc=False):
    window: int
    time_s: float
    job: str
    features: dict[str, float]
    pulls: dict[str, float]
    """How far each feature moved the log-odds of rejecting, from `usual_log_odds` to `log_odds`."""
    log_odds: float
    usual_log_odds: float
    """For the mean of the picks that were accepted."""

    @property
    def reason(self) -> str:
        return max(self.pulls, key=self.pulls.__getitem__)
