"""What early start would gain for one workflow on one cluster."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from wfxform.model.cluster import Cluster, EarlySlot
from wfxform.model.wording import distinct_endings
from wfxform.model.workflow import TaskId

Basis = Literal["yours", "catalogue", "assumed"]
"""Whose profile says how a reducer reads. With none, `assumed`, no gain is counted."""


class Forecast(Struct, frozen=True):
    """A plan beside the original, with runtimes as estimated."""

    slots: int
    original_s: float
    predicted_s: float
    gain: float
    """The share of the original makespan that is saved; negative if the plan costs time."""
    gain_low: float = 0.0
    gain_high: float = 0.0
    engine: str | None = None
    """Set if `original_s` is the time of a real run, on this engine."""

    @property
    def range(self) -> str:
        return f"{self.gain_low:z.1%} to {self.gain_high:z.1%}"

    def beside(self, measured: float) -> str:
        return (
            f"Predicted saving: {self.gain * self.original_s:z,.2f} s ({self.range}). Measured: "
            f"{measured * self.original_s:z,.2f} s ({measured:z.1%}), against the recorded "
            f"{self.original_s:,.2f} s."
        )


class Bound(Struct, frozen=True):
    """One part of the original makespan."""

    kind: Literal["task", "chain", "slots", "engine", "unexplained"]
    cause: str
    cost_s: float


class ReducerAdvice(Struct, frozen=True, kw_only=True):
    """The reducers of one task type. Gains are shares of the original makespan."""

    name: str
    tasks: int
    longest_s: float
    profile: Basis
    ceiling: float | None
    """The gain if they took no time. None where there were too many types to simulate each."""
    gain: float | None
    """Of splitting this type and no other. None also without a profile."""
    slot_cost_s: float | None
    """The core seconds that this adds."""
    split: int
    """How many of them the whole plan splits."""
    reason: str


class QueuedForecast(Struct, frozen=True, kw_only=True):
    """The plan in a batch queue. Each submission is compared with the original's at that moment."""

    early_slot: EarlySlot
    median_s: float
    median_gain: float
    mean_gain: float
    faster: int
    slower: int
    adopted: float
    """The share of the early runs."""

    @property
    def pays(self) -> bool:
        return self.mean_gain >= 0.001 and self.faster > self.slower


class QueueAdvice(Struct, frozen=True, kw_only=True):
    log: str
    procs: int
    strategy: str
    submissions: int
    original_s: float
    """The median, from submission to the end."""
    forecasts: tuple[QueuedForecast, ...]
    verdict: str
    skipped: Mapping[str, int]


class Advice(Struct, frozen=True, kw_only=True):
    workflow: str
    tasks: int
    cluster: Cluster
    recorded_s: float | None
    forecast: Forecast
    ceiling: float
    """The gain if no reducer took any time."""
    gain_by_order: float
    """Of the plan's priorities alone, with nothing split."""
    slot_time_s: float
    """The original's core seconds."""
    slot_cost_s: float
    split: tuple[TaskId, ...]
    gathers: tuple[ReducerAdvice, ...]
    """The reducers, by gain and then by ceiling. Users' programs read the field by this name."""
    verdict: str
    next_command: str | None
    skipped: Mapping[str, int]
    notes: tuple[str, ...]
    queue: QueueAdvice | None = None
    origins: tuple[str, ...] = ()
    """Where the engine, the slots and the latency came from."""
    simulated_s: float = 0.0
    unmeasured_ceiling: float = 0.0
    """The most that the reducers without a profile could gain."""
    stream_ceiling: float = 0.0
    """The most that streams could gain where the reader or the producer has no profile."""
    profile_command: str | None = None
    """What would measure them."""
    profiled_share: float = 0.0
    """Of the work on the critical path, that of tasks with a measured profile."""
    bounds: tuple[Bound, ...] = ()


def short_names(reducers: Sequence[ReducerAdvice]) -> list[str]:
    return distinct_endings([reducer.name for reducer in reducers])
