"""A data centre under a federated scheduler, and how jobs fare in it."""

from collections.abc import Mapping

from msgspec import Struct

from wfxform.model.errors import BadInput
from wfxform.model.trace import Trace

MAX_WORKERS = 100_000
MAX_PARTITIONS = 10_000


class Federation(Struct, frozen=True):
    """The masters and workers of a data centre, and the pace of their messages."""

    global_masters: int
    local_masters: int
    workers: int
    """In all. Each runs one task at a time."""
    message_s: float = 0.0005
    heartbeat_s: float = 30.0

    def __post_init__(self) -> None:
        masters = self.global_masters, self.local_masters
        if min(masters) < 1 or masters[0] * masters[1] > MAX_PARTITIONS:
            raise BadInput(f"global times local masters must be from 1 to {MAX_PARTITIONS:,}.")
        if not self.local_masters <= self.workers <= MAX_WORKERS:
            raise BadInput(
                f"{self.local_masters:,} local masters need from {self.local_masters:,} to "
                f"{MAX_WORKERS:,} workers in all, not {self.workers:,}."
            )
        if not (0 <= self.message_s <= 1e6 and 0.001 <= self.heartbeat_s <= 1e6):
            raise BadInput(
                "a message takes from 0 s, and a heartbeat from 0.001 s, to 1,000,000 s."
            )

    @property
    def label(self) -> str:
        return f"G{self.global_masters}L{self.local_masters}S{self.workers}"

    @property
    def cluster_sizes(self) -> list[int]:
        """Each local master's workers."""
        each, rest = divmod(self.workers, self.local_masters)
        return [each + (local < rest) for local in range(self.local_masters)]


class Foresight(Struct, frozen=True):
    """What `critical` knows and may assume. The other strategies use neither."""

    early_share: float = 0.25
    """How much of a reducer's work can come before its last input."""
    noise: float = 0.0
    """The relative standard deviation of the estimated durations."""

    def __post_init__(self) -> None:
        if not (0 <= self.early_share <= 1 and 0 <= self.noise <= 10):
            raise BadInput("the early share is from 0 to 1, and the noise from 0 to 10.")


class FederatedResult(Struct, frozen=True, kw_only=True):
    """A job's delay is its time from arrival to completion, less its critical path."""

    strategy: str
    makespan_s: float
    mean_delay_s: float
    median_delay_s: float
    p99_delay_s: float
    mean_completion_s: float
    inconsistencies: int
    """Placements that a local master refused, because the worker was busy."""
    repartitions: int
    """Tasks that ran on a worker of another global master."""
    requests: int
    """Messages that asked for workers: to local masters, or Sparrow's probes."""
    early_starts: int


class FederatedOutcome(Struct, frozen=True):
    federation: Federation
    results: tuple[FederatedResult, ...]
    traces: Mapping[str, Trace] = {}


class FedsortCell(Struct, frozen=True, kw_only=True):
    """One strategy, in one row of one of FedSort's tables."""

    inter_arrival_s: float
    configuration: str
    strategy: str
    makespan_s: float
    mean_delay_s: float
    p99_delay_s: float
    inconsistencies: int
    published_delay_s: float | None
    published_inconsistencies: int | None
