"""What happened in a run. Real and simulated runs yield the same record."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.advice import Forecast
from wfxform.model.workflow import Role, TaskId

TRACE_VERSION = 1


class Span(Struct, frozen=True, gc=False, omit_defaults=True):
    """One attempt at one task. Times count from the start of the run."""

    task: TaskId
    name: str
    start_s: float
    end_s: float
    machine: str = "local"
    cores: int = 1
    status: int = 0
    """The exit status, or minus the signal that ended it."""
    attempt: int = 1
    role: Role = "plain"
    reducer: TaskId | None = None
    blocked: tuple[tuple[float, float], ...] = ()
    """When a start waited for an input or a slot, or a finish for its early run."""
    resumed_on: tuple[str, ...] = ()
    """Only for a simulated start that changed machines: where it went on after each wait."""

    @property
    def busy_s(self) -> float:
        return self.end_s - self.start_s - sum(end - start for start, end in self.blocked)

    def working(self) -> Iterator[tuple[float, float]]:
        """The stretch before each wait, and the one after the last."""
        since = self.start_s
        for begins, ends in self.blocked:
            yield since, begins
            since = ends
        yield since, self.end_s


class EarlyRun(Struct, frozen=True):
    """How one split reducer fared."""

    reducer: TaskId
    adopted: bool
    gate: str | None = None
    reason: str = ""


class Measure(Struct, frozen=True):
    """What a scheduler of many jobs is judged by, rather than its makespan. Lower is better."""

    name: str
    value: float


class Trace(Struct, frozen=True, kw_only=True):
    version: int = TRACE_VERSION
    workflow: str
    spans: tuple[Span, ...]
    parents: Mapping[TaskId, tuple[TaskId, ...]]
    machines: Mapping[str, int]
    """Each machine's slots."""
    lends_slots: bool = True
    """Whether a blocked span's slot was free for other tasks."""
    early_runs: tuple[EarlyRun, ...] = ()
    failed: tuple[TaskId, ...] = ()
    reused: tuple[TaskId, ...] = ()
    """In a resumed run: the tasks whose results, and spans, come from an earlier one."""
    strategy: str | None = None
    simulated: bool = False
    measure: Measure | None = None
    engine: str | None = None
    forecast: Forecast | None = None
    """What `transform` predicted for this workflow, from a plain run."""

    @property
    def makespan_s(self) -> float:
        """When the workflow's own last task ended; added jobs decide nothing."""
        own = (span.end_s for span in self.spans if span.role in ("plain", "finish"))
        return max(own, default=0.0)

    @property
    def measured_gain(self) -> float | None:
        """Over the plain run that the forecast was made from, if this one can be compared."""
        ran = {span.task for span in self.spans}
        is_whole = all(parent in ran for parents in self.parents.values() for parent in parents)
        if not (self.forecast and self.forecast.original_s > 0 and is_whole):
            return None
        has_others = self.lends_slots and sum(self.machines.values()) != self.forecast.slots
        if self.failed or self.reused or has_others or self.engine != self.forecast.engine:
            return None
        return 1 - self.makespan_s / self.forecast.original_s

    @property
    def savings(self) -> str | None:
        """The predicted and the measured one, in a sentence each."""
        measured = self.measured_gain
        return self.forecast.beside(measured) if self.forecast and measured is not None else None

    @property
    def early_slot_uses(self) -> list[Span]:
        """The parts of the starts' spans for which they kept a slot from other tasks."""
        uses = []
        for span in (one for one in self.spans if one.role == "start"):
            parts = span.working() if self.lends_slots else [(span.start_s, span.end_s)]
            uses += [replace(span, start_s=a, end_s=b, blocked=()) for a, b in parts if a < b]
        return uses

    @property
    def is_split(self) -> bool:
        return bool(self.early_runs) or any(span.role != "plain" for span in self.spans)

    @property
    def adopted(self) -> list[TaskId]:
        return [run.reducer for run in self.early_runs if run.adopted]


def peak_cores(spans: Iterable[Span]) -> dict[str, int]:
    """The most cores in use at once on each machine, which in a shared cluster is all it had."""
    changes = sorted(
        change
        for span in spans
        for change in (
            (span.machine, span.start_s, span.cores),
            (span.machine, span.end_s, -span.cores),
        )
    )
    peaks: dict[str, int] = {}
    used = 0
    for machine, _, cores in changes:
        used += cores
        peaks[machine] = max(peaks.get(machine, 1), used)
    return peaks
