"""How the learned batch strategies are run and trained, and why the inspector rejected a job."""

from math import inf
from os import PathLike

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.batch import Patience, QueueRules
from wfxform.model.errors import BadInput

REWARDS = ("slowdown", "capability")


class Learning(Struct, frozen=True, kw_only=True):
    """The options of `simulate_batch` for its learned strategies."""

    weights: str | PathLike[str] | None = None
    """By default those that come with wfxform."""
    patience_s: Patience | None = None
    """If given, it binds the heuristics too. By default, see `with_patience`."""
    base: str | None = None
    """The heuristic to inspect. By default the one that the weights were trained on, or sjf."""
    queues: tuple[str, ...] = ()
    """Those to inspect; by default all."""
    explain: bool = False

    def __post_init__(self) -> None:
        given = self.patience_s or 0
        if not (given == "backlog" if isinstance(given, str) else given >= 0):
            raise BadInput("the patience is a time, from 0 up, or backlog.")


def with_patience(rules: QueueRules, given: Patience | None = None) -> QueueRules:
    """The rules for a network, which left to itself starves wide jobs. The preset has no bound,
    since the papers' simulator has none.
    """
    default: Patience = inf if rules.preset else "backlog"
    return replace(rules, patience_s=default if given is None else given)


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
