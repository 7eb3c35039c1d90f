"""Collect a run's spans into a Trace.

A resumed run goes on from where the reused tasks' clock stopped, so its trace shows the whole
workflow, with every task after its parents and without the pause.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from wfxform.engines.runs.journal import Finished
from wfxform.model.trace import EarlyRun, Span, Trace, peak_cores
from wfxform.model.workflow import Task, TaskId, Workflow


@dataclass(slots=True)
class _Open:
    task: Task
    attempt: int
    cores: int
    start_s: float
    blocked: list[tuple[float, float]] = field(default_factory=list)
    blocked_since_s: float | None = None


class Recorder:
    def __init__(self, workflow: Workflow, slots: int, reused: Mapping[TaskId, Finished]) -> None:
        self._workflow = workflow
        self._reused = reused
        earlier = (span for entry in reused.values() for span in entry.spans)
        self._machines = peak_cores(span for span in earlier if span.machine != "local")
        self._machines["local"] = max((slots, *(entry.slots for entry in reused.values())))
        self._open: dict[TaskId, _Open] = {}
        self._spans: defaultdict[TaskId, list[Span]] = defaultdict(list)
        """Added jobs' spans are under their reducer."""
        self._spans.update((task, list(entry.spans)) for task, entry in reused.items())
        self.early_runs = {task: done.early_run for task, done in reused.items() if done.early_run}
        before_s = max((span.end_s for spans in self._spans.values() for span in spans), default=0)
        self._zero = time.monotonic() - before_s

    def begin(self, task: Task, attempt: int, cores: int) -> None:
        self._open[task.id] = _Open(task, attempt, cores, self._now_s())

    def is_open(self, task_id: TaskId) -> bool:
        return task_id in self._open

    def block(self, task_id: TaskId) -> None:
        span = self._open[task_id]
        if span.blocked_since_s is None:
            span.blocked_since_s = self._now_s()

    def unblock(self, task_id: TaskId) -> None:
        span = self._open.get(task_id)
        if span and span.blocked_since_s is not None:
            span.blocked.append((span.blocked_since_s, self._now_s()))
            span.blocked_since_s = None

    def waited(self, finish: TaskId, early_run: EarlyRun, waited_s: float) -> None:
        """A finish counts as blocked for as long as it waited, or its start had their slot."""
        self.early_runs[finish] = early_run
        self.unblock(finish)
        span = self._open[finish]
        until_s = max((span.start_s + waited_s, *(end_s for _, end_s in span.blocked)))
        span.blocked = [(span.start_s, until_s)]

    def end(self, task_id: TaskId, status: int, at: float | None = None) -> None:
        """`at` is on the monotonic clock."""
        self.unblock(task_id)
        span = self._open.pop(task_id)
        task, end_s = span.task, self._now_s() if at is None else round(at - self._zero, 6)
        clipped = ((since_s, min(until_s, end_s)) for since_s, until_s in span.blocked)
        self._spans[task.reducer or task.id].append(
            Span(
                task.id,
                task.name,
                span.start_s,
                end_s,
                cores=span.cores,
                status=status,
                attempt=span.attempt,
                role=task.role,
                reducer=task.reducer,
                blocked=tuple(pause for pause in clipped if pause[0] < pause[1]),
            )
        )

    def instant(self, release: Task) -> None:
        now_s = self._now_s()
        span = Span(
            release.id, release.name, now_s, now_s, cores=0, role="release", reducer=release.reducer
        )
        self._spans[release.reducer or release.id].append(span)

    def end_all(self, status: int) -> None:
        for task_id in list(self._open):
            self.end(task_id, status)

    def spans_of(self, task_id: TaskId) -> tuple[Span, ...]:
        return tuple(self._spans[task_id])

    def trace(self, failed: tuple[TaskId, ...]) -> Trace:
        spans = (span for spans in self._spans.values() for span in spans)
        return Trace(
            workflow=self._workflow.name,
            spans=tuple(sorted(spans, key=lambda span: span.start_s)),
            parents=self._workflow.parents,
            machines=self._machines,
            early_runs=tuple(
                self.early_runs[task] for task in self._workflow.tasks if task in self.early_runs
            ),
            failed=failed,
            engine="local",
            reused=tuple(self._reused),
        )

    def _now_s(self) -> float:
        return round(time.monotonic() - self._zero, 6)
