"""A trace under the name that a report gives it, with the look-ups that every section needs."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from wfxform.model.resources import Consumption
from wfxform.model.trace import Span, Trace
from wfxform.model.workflow import TaskId


class Run(Struct, frozen=True, dict=True):
    """Spans are known by their position in `trace.spans`."""

    label: str
    trace: Trace
    has_edges: bool = True
    notes: tuple[str, ...] = ()
    is_cut_short: bool = False
    """Known to have ended with tasks still to run."""
    consumption: Mapping[TaskId, Consumption] = {}
    """As measured. For an adopted task it is that of its early run."""
    engine_jobs: frozenset[TaskId] = frozenset()

    @cached_property
    def makespan_s(self) -> float:
        return self.trace.makespan_s

    @cached_property
    def attempts(self) -> Mapping[TaskId, list[int]]:
        """Each task's spans, earliest first."""
        attempts: dict[TaskId, list[int]] = {}
        spans = self.trace.spans
        for at in sorted(range(len(spans)), key=lambda at: (spans[at].start_s, spans[at].attempt)):
            attempts.setdefault(spans[at].task, []).append(at)
        return attempts

    @cached_property
    def ran(self) -> frozenset[TaskId]:
        """The user's tasks that have a span."""
        return frozenset(span.task for span in self.trace.spans if not is_added(span))

    @cached_property
    def types(self) -> Counter[str]:
        """How many tasks of each type ran. Nextflow numbers the same tasks anew in every run,
        and Pegasus adds other jobs of its own to a transformed workflow.
        """
        own = self.ran - self.engine_jobs
        return Counter(self.trace.spans[self.attempts[task][0]].name for task in own)

    @cached_property
    def machines(self) -> Mapping[str, int]:
        """Their slots, without the hosts that ran only the engine's own jobs."""
        hosts = [(span.machine, span.task in self.engine_jobs) for span in self.trace.spans]
        aside = {host for host, own in hosts if own} - {host for host, own in hosts if not own}
        return {name: slots for name, slots in self.trace.machines.items() if name not in aside}

    @cached_property
    def is_split(self) -> bool:
        return self.trace.is_split

    @cached_property
    def starts(self) -> Mapping[TaskId | None, int]:
        """Each reducer's early run."""
        return {s.reducer: at for at, s in enumerate(self.trace.spans) if s.role == "start"}

    @cached_property
    def releases(self) -> Mapping[TaskId | None, list[int]]:
        releases: dict[TaskId | None, list[int]] = {}
        for at, span in enumerate(self.trace.spans):
            if span.role == "release":
                releases.setdefault(span.reducer, []).append(at)
        return releases

    @cached_property
    def adopted(self) -> frozenset[TaskId]:
        return frozenset(self.trace.adopted)

    @cached_property
    def is_complete(self) -> bool:
        """Only then does the makespan say how long the workflow takes."""
        last = (self.trace.spans[self.attempts[task][-1]] for task in self.ran)
        return not (self.is_cut_short or self.trace.failed or any(span.status for span in last))

    @cached_property
    def utilisation(self) -> float | None:
        """The share of slot time, up to the makespan, in which a task was at work."""
        capacity = sum(self.trace.machines.values()) * self.makespan_s
        used = sum(
            span.cores * max(0.0, min(until, self.makespan_s) - since)
            for span in self.trace.spans
            for since, until in span.working()
        )
        return min(1.0, used / capacity) if capacity > 0 else None

    def parents_of(self, task: TaskId) -> list[int]:
        """The last attempt of each parent that ran."""
        parents = self.trace.parents.get(task, ())
        return [self.attempts[parent][-1] for parent in parents if parent in self.attempts]

    def type_of(self, span: Span) -> str:
        """An added job has its reducer's type."""
        if span.reducer in self.attempts and span.reducer is not None:
            return self.trace.spans[self.attempts[span.reducer][0]].name
        return span.name.removesuffix(f"-{span.role}") if is_added(span) else span.name


def is_added(span: Span) -> bool:
    return span.role in ("start", "release")
