"""Put a transformed workflow's early runs into the trace of its run under Pegasus.

Cleanup deletes the spools, so each outcome comes from the kickstart record of its finish.
"""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from wfxform.model.trace import EarlyRun, Span, Trace
from wfxform.model.workflow import Task, TaskId
from wfxform_wrapper.protocol.spool import Outcome


def with_early_runs(
    trace: Trace,
    jobs: Mapping[TaskId, Task],
    outcomes: Mapping[TaskId, Outcome],
    clock: Callable[[float], float],
) -> Trace:
    """`jobs` has the workflow's job for each node that ran just one, and `outcomes` are by node.

    `clock` turns a time since the epoch into one of the trace.
    """
    nodes = {job.id: node for node, job in jobs.items()}

    def with_role(span: Span) -> Span:
        job = jobs.get(span.task)
        if not (job and job.reducer):
            return span
        span = replace(span, role=job.role, reducer=nodes.get(job.reducer, job.reducer))
        outcome = outcomes.get(span.reducer or "") if job.role == "start" else None
        if not (outcome and outcome.usage):
            return span

        def clipped(time_s: float) -> float:
            """The log has whole seconds, and the clock of another host."""
            return min(max(clock(time_s), span.start_s), span.end_s)

        waits = ((clipped(since), clipped(until)) for since, until in outcome.usage.blocked)
        return replace(span, blocked=tuple(wait for wait in waits if wait[0] < wait[1]))

    early_runs = (EarlyRun(node, o.adopted, o.gate, o.reason) for node, o in outcomes.items())
    return replace(trace, spans=tuple(map(with_role, trace.spans)), early_runs=tuple(early_runs))
