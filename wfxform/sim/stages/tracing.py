"""Groups and their timetables as one Trace, in which a stage's fetch is a task of its own."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from wfxform.model.dag_jobs import DagJob
from wfxform.model.trace import Span, Trace
from wfxform.sim.stages.model import COMPUTE, FETCH, StageTimes

_MACHINES = {FETCH: "network", COMPUTE: "processors"}


def trace_of(
    played: Iterable[tuple[Sequence[DagJob], StageTimes]], workload: str, strategy: str
) -> Trace:
    """A trace has no fractions of a slot, so a resource has one for each of its most users."""
    spans: list[Span] = []
    parents: dict[str, tuple[str, ...]] = {}
    offset_s = 0.0
    for jobs, timetable in played:
        stages = ((job, place) for job in jobs for place in range(len(job.tasks)))
        for stage, (job, place) in enumerate(stages):
            name = job.task_id(place)
            fetch = f"{name}.fetch"
            parents[fetch], parents[name] = tuple(map(job.task_id, job.parents[place])), (fetch,)
            for phase, task, kind in (FETCH, fetch, "fetch"), (COMPUTE, name, job.task_type(place)):
                begin_s, end_s = timetable.begins_s[phase][stage], timetable.ends_s[phase][stage]
                spans.append(
                    Span(task, kind, offset_s + begin_s, offset_s + end_s, _MACHINES[phase])
                )
        offset_s += timetable.makespan_s
    return Trace(
        workflow=workload,
        spans=tuple(sorted(spans, key=lambda span: span.start_s)),
        parents=parents,
        machines={machine: _most_at_once(spans, machine) for machine in _MACHINES.values()},
        strategy=strategy,
        simulated=True,
    )


def _most_at_once(spans: Sequence[Span], machine: str) -> int:
    own = (span for span in spans if span.machine == machine)
    changes = sorted(change for span in own for change in ((span.start_s, 1), (span.end_s, -1)))
    return max(1, *accumulate(step for _, step in changes))
