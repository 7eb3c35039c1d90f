"""The machines, storage and engine that a simulated workflow runs on."""

import os
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.resources import Neighbour, Resource, Speeds

MAX_CORES = 100_000
"""The largest cluster that a user may describe."""

Storage = Literal["shared", "link", "local"]
"""How inputs reach a task.

shared: the task reads every input from one filesystem, in its own slot.
link:   a parent's files travel to another machine as soon as the parent ends, using no slot.
local:  the task first copies the inputs that its machine has not yet seen, in its own slot.
"""

EarlySlot = Literal["lent", "held", "deferred"]
"""What becomes of a blocked early run's slot.

lent:     other tasks use it, as under the local executor, and the run resumes in any free one.
held:     it stays occupied, as under a batch engine, where releases need slots too.
deferred: held, but as `run --on` does it: the start waits until all of the reducer's parents have
          slots, and releases pay no latency.
"""


class Machine(Struct, frozen=True):
    name: str
    cores: int = 1
    memory_bytes: int | None = None
    """None is unlimited."""
    speed: float = 1.0
    """A task takes its runtime divided by this."""
    runtimes_s: Mapping[str, float] = {}
    """This machine's column of a cost matrix, by task id or task type. It overrides `speed`."""
    speeds: Speeds | None = None
    """Factors on `speed` for the CPU, memory and I/O shares of a task."""
    neighbour: Neighbour | None = None

    @property
    def resource_speeds(self) -> Speeds:
        return Speeds(*(self.speed * speed for speed in self.speeds or Speeds()))

    @property
    def overall_speed(self) -> float:
        return self.speed * self.speeds.overall if self.speeds else self.speed


class Overheads(Struct, frozen=True):
    """What splitting costs."""

    start_s: float = 0.0
    """From the launch of a start to the launch of its tool."""
    release_s: float = 0.0
    finish_s: float = 0.0
    """What the wrapper adds to the reducer's own job."""
    gate_slowdown: float = 1.0
    """The tool's runtime behind a gate, over its plain runtime."""
    added_jobs_queue: bool = True
    """Whether starts and releases pay the engine's latency."""
    wait_limit_s: float = 3600.0
    """An early run that waits this long for one input steps aside."""
    live_runs: int | None = None
    """Where slots are lent: how many early runs may live at once. None is the executor's rule."""
    stream_s_per_byte: float = 0.0
    """What the gate adds to the tool's work for each byte of a stream."""
    container_s: float = 0.0
    """What a container adds to the reducer's own job, which has to start it again."""
    handover_s: float = 0.0
    """What each release adds to the early run's work: to wake, and to check the input."""
    stream_end_s: float = 0.0
    """How much of a reader's work follows its stream's release: to catch up, and to check it."""
    stdout_s_per_byte: float = 0.0
    """What the finish needs for each byte of the early run's stdout, which it has to copy."""

    def commit_s(self, is_in_container: bool) -> float:
        """What the reducer's own job needs, whatever became of the early run."""
        return self.finish_s + self.container_s * is_in_container

    def gate_s(self, releases: int, streamed_bytes: float) -> float:
        """What the gate adds to an early run, whatever the tool's runtime."""
        return self.handover_s * releases + self.stream_s_per_byte * streamed_bytes

    def at_speed(self, speed: float) -> "Overheads":
        """The wrapper's own work is computation, so a faster machine does it sooner."""
        work = ("start_s", "finish_s", "handover_s", "stream_end_s")
        per_byte = ("stream_s_per_byte", "stdout_s_per_byte")
        return replace(self, **{cost: getattr(self, cost) / speed for cost in (*work, *per_byte)})


WRAPPER_OVERHEADS = Overheads(
    start_s=0.08,
    finish_s=0.04,
    gate_slowdown=1.01,
    stream_s_per_byte=2e-9,
    container_s=0.5,
    handover_s=0.002,
    stream_end_s=0.02,
    stdout_s_per_byte=2e-9,
)
"""The wrapper under the local executor, at machine speed 1. The ptrace gate stops a tool only where
it names a file, so little of its cost grows with the runtime. benchmarks/overheads.py holds these
to real runs.
"""


class Cluster(Struct, frozen=True):
    machines: tuple[Machine, ...]
    storage: Storage = "shared"
    bytes_per_s: float | None = None
    """None makes transfers free."""
    latency_s: float = 0.0
    """From a job's last parent ending until the engine offers the job a slot."""
    early_slot: EarlySlot = "lent"
    overheads: Overheads = Overheads()
    interference: Mapping[Resource, Mapping[Resource, float]] = {}
    """The share by which work on one resource grows while all other cores use the second."""
    dispatch_s: float = 0.0
    """From a job's getting a slot until its task begins there."""
    interval_s: float = 0.0
    """The engine begins jobs only this often. The two delays include the usual wait for that."""
    delay_spread_s: float | None = None
    """How far the engine's delay commonly strays from job to job, if a record shows it."""
    delays_first_jobs: bool = True
    """False where time counts from the first task's beginning, as in most records."""
    has_priorities: bool = True
    knows_tasks_ahead: bool = True
    most_at_once: Mapping[str, int] = {}
    """The engine's limit on the tasks of a type, such as Nextflow's `maxForks`."""

    @property
    def slots(self) -> int:
        return sum(machine.cores for machine in self.machines)

    @property
    def rest_of_interval_s(self) -> float:
        """What a deferred start waits beyond the usual delay. It follows another job's
        beginning, and jobs begin a whole number of intervals apart.
        """
        if self.early_slot != "deferred" or not self.interval_s:
            return 0.0
        return -round(self.latency_s + self.dispatch_s, 6) % self.interval_s

    @property
    def shares_files(self) -> bool:
        """Early start needs a filesystem that all jobs see."""
        return self.storage == "shared" or self.bytes_per_s is None


def equal_machines(count: int, cores: int = 1) -> tuple[Machine, ...]:
    return tuple(Machine(f"m{number}", cores) for number in range(1, count + 1))


def available_cores() -> int:
    return len(os.sched_getaffinity(0))
