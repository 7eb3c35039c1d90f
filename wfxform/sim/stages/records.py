"""Stages that fetch and then compute, the plans that interleave them, and how those fare."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from wfxform.model.dag_jobs import Edges, children_of, parents_first, path_ends_s
from wfxform.model.errors import BadInput
from wfxform.model.trace import Trace

SpeedUp = Literal["linear", "saturating"]


class StageCluster(Struct, frozen=True, kw_only=True):
    """The processors and the network that stages share, and how jobs are given to them."""

    processors: int = 8
    speed_up: SpeedUp = "saturating"
    fetch_ratio: float = 1.0
    """A job's time on the whole network, over its time on all processors."""
    together: int = 8
    """How many jobs are submitted at once."""

    def __post_init__(self) -> None:
        if not 1 <= self.processors <= 100_000 or self.together < 1:
            raise BadInput("give 1 to 100,000 processors, and at least one job at a time.")
        if not 0 <= self.fetch_ratio <= 1000:
            raise BadInput(f"the fetch ratio is from 0 to 1,000, not {self.fetch_ratio}.")
        if self.speed_up not in ("linear", "saturating"):
            raise BadInput(f"the speed-up is linear or saturating, not {self.speed_up!r}.")


class JobGroup(Struct, frozen=True, dict=True):
    """The stages of jobs that are submitted together, as one graph."""

    processors: int
    fetch_s: Sequence[float]
    """With the whole network."""
    work_s: Sequence[float]
    """On one processor."""
    widths: Sequence[int]
    """Past this many processors a stage gets no faster."""
    parents: Edges

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> Edges:
        return children_of(self.parents)

    @cached_property
    def order(self) -> list[int]:
        return parents_first(self.parents, self.children)

    @cached_property
    def compute_s(self) -> list[float]:
        """With the processors to itself."""
        return [work_s / width for work_s, width in zip(self.work_s, self.widths, strict=True)]

    @cached_property
    def alone_s(self) -> list[float]:
        return [a + b for a, b in zip(self.fetch_s, self.compute_s, strict=True)]

    @cached_property
    def head_s(self) -> list[float]:
        """The longest path that ends with each stage."""
        return path_ends_s(self.parents, self.alone_s, self.order)

    @cached_property
    def tail_s(self) -> list[float]:
        """The longest path that begins with each stage."""
        return path_ends_s(self.children, self.alone_s, self.order[::-1])

    @cached_property
    def bound_s(self) -> float:
        """No plan beats the longest path, the network's load or the processors'."""
        return max(*self.head_s, sum(self.fetch_s), sum(self.work_s) / self.processors)


class StagePlan(Struct, frozen=True):
    """One entry a stage. A phase starts when its resource has room, or its patience runs out."""

    limits: Sequence[int]
    """The most processors that it takes."""
    priorities: Sequence[float]
    """Of the stages that wait for a resource, the highest goes first."""
    patience_s: Sequence[float]
    """The longest that each phase is delayed to avoid sharing."""
    holds_s: Sequence[float]
    """A delay between becoming ready and being submitted, whatever else runs."""


class StagesResult(Struct, frozen=True):
    strategy: str
    makespan_s: float
    """Summed over the groups, which run one after another."""
    cpu_utilisation: float
    network_utilisation: float
    mean_over_bound: float
    """The mean of each group's makespan over its bound, in which long groups count no more."""


class StagesOutcome(Struct, frozen=True, kw_only=True):
    cluster: StageCluster
    batches: int
    bound_s: float
    results: tuple[StagesResult, ...]
    traces: Mapping[str, Trace] = {}
