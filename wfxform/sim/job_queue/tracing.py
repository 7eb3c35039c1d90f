"""A schedule as the `Trace` that `report` shows."""

from collections.abc import Sequence
from statistics import fmean

from wfxform.model.batch import LoggedJob, Site, StartedJob
from wfxform.model.trace import Measure, Span, Trace
from wfxform.sim.job_queue.metrics import bounded_slowdowns


def trace_of(
    runs: Sequence[StartedJob], jobs: Sequence[LoggedJob], site: Site, log: str, strategy: str
) -> Trace:
    """Spans come in order of start. A job that the log holds twice gets a number added."""
    names: dict[int, str] = {}
    taken: set[str] = set()
    for job in jobs:
        name = job.name if job.name and job.name not in taken else f"{job.name}#{job.request.id}"
        taken.add(names.setdefault(job.request.id, name))
    first_s = jobs[0].request.submit_s
    spans = (
        Span(
            names[run.request.id],
            run.request.app or "job",
            run.start_s - first_s,
            run.end_s - first_s,
            "cluster",
            run.request.procs,
        )
        for run in runs
    )
    return Trace(
        workflow=log,
        spans=tuple(spans),
        parents=dict.fromkeys(names.values(), ()),
        machines={"cluster": site.procs},
        strategy=strategy,
        simulated=True,
        measure=Measure("Mean bounded slowdown", fmean(bounded_slowdowns(runs))),
    )
