"""The measures of a schedule. docs/research/batch.md defines each."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, fsum
from statistics import fmean

from wfxform.model.batch import StartedJob
from wfxform.sim.job_queue.results import BatchResult

SHORTEST_S = 10.0
"""Shorter jobs count as this long, or they would rule the mean slowdown."""


def bounded_slowdowns(runs: Sequence[StartedJob]) -> list[float]:
    return [
        1.0
        if run.start_s == run.request.submit_s
        else max(1.0, (run.end_s - run.request.submit_s) / max(run.end_s - run.start_s, SHORTEST_S))
        for run in runs
    ]


def measure(strategy: str, runs: Sequence[StartedJob], procs: int) -> BatchResult:
    slowdowns = bounded_slowdowns(runs)
    by_user = defaultdict(list)
    for run, slowdown in zip(runs, slowdowns, strict=True):
        by_user[run.request.user].append(slowdown)
    means = [fmean(own) for own in by_user.values()]
    waits_s = sorted([run.start_s - run.request.submit_s for run in runs])
    makespan_s = max([run.end_s for run in runs]) - min([run.request.submit_s for run in runs])
    work_s = fsum([(run.end_s - run.start_s) * run.request.procs for run in runs])
    tail = ceil(0.99 * len(runs)) - 1
    return BatchResult(
        strategy=strategy,
        makespan_s=makespan_s,
        mean_bsld=fmean(slowdowns),
        p99_bsld=sorted(slowdowns)[tail],
        mean_wait_s=fmean(waits_s),
        p99_wait_s=waits_s[tail],
        max_wait_s=waits_s[-1],
        mean_response_s=fmean([run.end_s - run.request.submit_s for run in runs]),
        utilisation=work_s / (makespan_s * procs) if makespan_s else 0.0,
        fairness=fmean(means) ** 2 / fmean([mean * mean for mean in means]),
        jobs=len(runs),
        backfilled=sum([run.backfilled for run in runs]),
    )


def over_windows(results: Sequence[BatchResult]) -> BatchResult:
    counts = {
        "jobs": sum(r.jobs for r in results),
        "backfilled": sum(r.backfilled for r in results),
    }
    means = {
        name: fmean(getattr(result, name) for result in results)
        for name in BatchResult.__struct_fields__
        if name not in ("strategy", *counts)
    }
    return BatchResult(strategy=results[0].strategy, **counts, **means)  # type: ignore[arg-type]
