"""What happened to each task and job, under any of the schedulers."""

import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from wfxform.model.trace import EarlyRun, Span, Trace
from wfxform.sim.federated.numbering import Tasks
from wfxform.sim.federated.records import FederatedResult, Federation

NOT_STARTED = -1.0


class Outcomes:
    def __init__(self, tasks: Tasks, federation: Federation) -> None:
        self.tasks, self.federation = tasks, federation
        self.start_s = [NOT_STARTED] * len(tasks)
        self.end_s = [0.0] * len(tasks)
        self.cluster = [0] * len(tasks)
        self.completed_s = [0.0] * len(tasks.jobs)
        """When each job's scheduler heard of its last task's end."""
        self.waits_s: dict[int, tuple[float, float]] = {}
        """For a task that started early: when it reached its last input, and when it went on."""
        self.inconsistencies = self.repartitions = self.requests = 0

    def result(self, strategy: str, critical_paths_s: Sequence[float]) -> FederatedResult:
        completions_s = np.subtract(self.completed_s, self.tasks.arrival_s)
        delays_s = completions_s - critical_paths_s
        median_s, p99_s = np.percentile(delays_s, [50, 99]).tolist()
        return FederatedResult(
            strategy=strategy,
            makespan_s=_tidy(max(self.completed_s)),
            mean_delay_s=_tidy(statistics.fmean(delays_s.tolist())),
            median_delay_s=_tidy(median_s),
            p99_delay_s=_tidy(p99_s),
            mean_completion_s=_tidy(statistics.fmean(completions_s.tolist())),
            inconsistencies=self.inconsistencies,
            repartitions=self.repartitions,
            requests=self.requests,
            early_starts=len(self.waits_s),
        )

    def trace(self, workload: str, strategy: str) -> Trace:
        """A machine is a local master's cluster. An early run keeps its worker while it waits."""
        tasks, sizes = self.tasks, self.federation.cluster_sizes
        spans: list[Span] = []
        parents: dict[str, tuple[str, ...]] = {}
        for task in range(len(tasks)):
            job, place = tasks.jobs[tasks.job[task]], tasks.place[task]
            name = job.task_id(place)
            parents[name] = tuple(map(job.task_id, job.parents[place]))
            spans += self._spans(task, name, job.task_type(place))
        parents |= {span.task: () for span in spans if span.role == "start"}
        return Trace(
            workflow=workload,
            spans=tuple(sorted(spans, key=lambda span: span.start_s)),
            parents=parents,
            machines={f"cluster{at + 1}": size for at, size in enumerate(sizes)},
            lends_slots=False,
            early_runs=tuple(EarlyRun(span.task, True) for span in spans if span.role == "finish"),
            strategy=strategy,
            simulated=True,
        )

    def _spans(self, task: int, name: str, kind: str) -> Iterator[Span]:
        start_s, end_s = self.start_s[task], self.end_s[task]
        machine = f"cluster{self.cluster[task] + 1}"
        if (wait_s := self.waits_s.get(task)) is None:
            yield Span(name, kind, start_s, end_s, machine)
            return
        blocked = (wait_s,) if wait_s[0] < wait_s[1] else ()
        start = f"{name}.start"
        yield Span(
            start, kind, start_s, wait_s[1], machine, role="start", reducer=name, blocked=blocked
        )
        yield Span(name, kind, wait_s[1], end_s, machine, role="finish", reducer=name)


def _tidy(time_s: float) -> float:
    """Sums of half milliseconds pick up noise in their last bits."""
    return round(time_s, 9) + 0.0
