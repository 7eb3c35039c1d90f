"""Jobs in a batch queue, the site that runs them, and how they fare.

A `Request` is all that a scheduler knows of a job. What only running it reveals is kept apart,
in the `LoggedJob`, which no policy is handed.
"""

from collections.abc import Mapping
from math import inf
from typing import Literal

from msgspec import Struct

from wfxform.model.errors import BadInput

MAX_JOBS = 5_000_000
MAX_PROCS = 100_000_000
MAX_NODES = 100_000
LONGEST_S = 1e10

Backfill = Literal["none", "easy", "conservative", "slurm"]
BACKFILLS: tuple[Backfill, ...] = ("none", "easy", "conservative", "slurm")
Patience = float | Literal["backlog"]
"""Seconds; or the geometric mean of a day and the time that queued and running work would take."""


class Request(Struct, frozen=True, gc=False, eq=False):
    id: int
    """Unique in its log."""
    submit_s: float
    procs: int
    estimate_s: float
    """0 where the log has none, until `load_log` has modelled one."""
    user: str = ""
    queue: str = ""
    """SWF's queue, or Slurm's partition."""
    app: str = ""
    """SWF's executable, or Slurm's job name."""
    account: str = ""
    qos: str = ""
    nice: int = 0
    gpus: int = 0
    memory_bytes: int = 0
    """Of the whole job."""
    nodes: int = 0
    """The most nodes that it may spread over; 0 for any number."""
    io_mb_per_s: float | None = None
    """Its demand on the shared filesystem, if declared."""
    traits: tuple[str, ...] = ()
    """The modules and commands in its script."""


class LoggedJob(Struct, frozen=True, gc=False):
    request: Request
    runtime_s: float
    """On an idle filesystem and network."""
    name: str = ""
    """Its id in the log."""
    line: int = 0
    io_mb_per_s: float = 0.0
    network_mb_per_s: float = 0.0


class JobLog(Struct, frozen=True, kw_only=True):
    name: str
    kind: str
    jobs: tuple[LoggedJob, ...]
    """In order of submission."""
    procs: int | None = None
    """The cluster's size, if the log states it."""
    skipped: Mapping[str, int] = {}
    notes: tuple[str, ...] = ()


class Generated(Struct, frozen=True):
    """Stands for a log of made-up jobs."""

    jobs: int
    load: float = 0.7


class NodeType(Struct, frozen=True):
    count: int
    procs: int
    sockets: int = 1
    memory_bytes: int | None = None
    """None is unlimited."""
    gpus: int = 0
    partitions: frozenset[str] = frozenset()


class Site(Struct, frozen=True):
    procs: int
    node_types: tuple[NodeType, ...] = ()
    """Without any, processors are one pool, and nothing else limits what can start."""
    grain: Literal["processor", "socket", "node"] = "processor"
    """What a job is given only whole."""
    filesystem_mb_per_s: float | None = None
    network_mb_per_s: float | None = None
    """None is unlimited."""

    def __post_init__(self) -> None:
        if not 1 <= self.procs <= MAX_PROCS:
            raise BadInput(f"a cluster has from 1 to {MAX_PROCS:,} processors, not {self.procs:,}.")
        for rate in (self.filesystem_mb_per_s, self.network_mb_per_s):
            if rate is not None and not 0.001 <= rate <= 1e12:
                raise BadInput(f"a bandwidth is from 0.001 to 1e12 MB/s, not {rate}.")

    @property
    def nodes(self) -> int:
        return sum(kind.count for kind in self.node_types)

    def procs_of(self, partition: str) -> int:
        """A partition that no node is in sets no limit."""
        own = (kind for kind in self.node_types if partition in kind.partitions)
        return sum(kind.count * kind.procs for kind in own) or self.procs


class Partition(Struct, frozen=True):
    factor: int = 1
    tier: int = 1


class Priorities(Struct, frozen=True, kw_only=True):
    """Slurm's multifactor settings. The default weights are the example in its manual."""

    age: int = 1000
    fair_share: int = 10_000
    size: int = 1000
    partition: int = 1000
    qos: int = 0
    multifactor: bool = True
    max_age_s: float = 7 * 86_400
    half_life_s: float = 7 * 86_400
    """0 is no decay."""
    period_s: float = 300
    dampening: int = 1
    favour_small: bool = False
    flags: frozenset[str] = frozenset()
    partitions: Mapping[str, Partition] = {}
    qos_priorities: Mapping[str, int] = {}


class SlurmConf(Struct, frozen=True):
    priorities: Priorities
    site: Site | None
    notes: tuple[str, ...] = ()
    default_partition: str = ""


class Script(Struct, frozen=True, kw_only=True):
    """What a job script says. None, or empty, where it says nothing."""

    estimate_s: float | None = None
    queue: str = ""
    qos: str = ""
    account: str = ""
    nice: int = 0
    gpus: int = 0
    gpus_per_node: int = 0
    memory_per_node_bytes: int = 0
    memory_per_proc_bytes: int = 0
    io_mb_per_s: float | None = None
    modules: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


class QueueRules(Struct, frozen=True):
    backfill: Backfill = "easy"
    preset: bool = False
    """Follow RLScheduler's simulator, in which a picked job stays first until it starts."""
    patience_s: Patience = inf
    """After this wait a job is overdue: it is picked first, whatever the policy would say."""

    def __post_init__(self) -> None:
        if self.backfill not in BACKFILLS:
            raise BadInput(f"there is no backfill {self.backfill!r}. Use {', '.join(BACKFILLS)}.")
        if self.preset and self.plans:
            raise BadInput("the rlscheduler preset's backfill is none or easy.")

    @property
    def name(self) -> str:
        return f"backfill {self.backfill}{' in the preset' * self.preset}"

    @property
    def plans(self) -> bool:
        """Whether every job gets a reservation, so that the policy must rank the whole queue."""
        return self.backfill in ("conservative", "slurm")


class StartedJob(Struct, gc=False, eq=False):
    """A job that has started. The model fills in the rest when it ends."""

    request: Request
    start_s: float
    backfilled: bool
    reserved_s: float | None
    """The start that it was first promised, if any."""
    end_s: float = -1.0
    io_mb_per_s: float = 0.0
    """As accounting would record it: the bytes that it moved over the time that it took."""
