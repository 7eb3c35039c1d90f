"""Compare ways to interleave the fetching and computing of jobs' stages."""

import statistics
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from wfxform.formats.weights import read_weights
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.arguments import PathLike
from wfxform.model.dag_jobs import Workload
from wfxform.sim.job_streams.load import chosen_strategies, load_workload
from wfxform.sim.kernel import drive
from wfxform.sim.stages import heuristics, network
from wfxform.sim.stages.job_groups import cut_into_groups, group_of
from wfxform.sim.stages.model import play
from wfxform.sim.stages.records import (
    JobGroup,
    StageCluster,
    StagePlan,
    StagesOutcome,
    StagesResult,
)
from wfxform.sim.stages.tracing import trace_of

Planner = Callable[[JobGroup], StagePlan]

_HEURISTICS: dict[str, Planner] = {
    "default": heuristics.default,
    "johnson": heuristics.johnson,
    "delaystage": heuristics.delaystage,
}
STRATEGIES = (*_HEURISTICS, "rl")


def simulate_stages(
    source: PathLike | Workload,
    cluster: StageCluster | None = None,
    *,
    strategies: Iterable[str] = (),
    weights: PathLike | None = None,
    keep_traces: bool = False,
    watch: Callable[[str, list[JobGroup]], Iterable[JobGroup]] = lambda _, groups: groups,
) -> StagesOutcome:
    """Play a cluster trace or a workflow as stages that fetch and compute; by default under
    every strategy. `watch` may wrap a strategy's groups, to show progress.
    """
    names, cluster = chosen_strategies(strategies, STRATEGIES), cluster or StageCluster()
    planners = dict(_HEURISTICS)
    if "rl" in names or weights:
        like = network.untrained(np.random.default_rng(0))
        arrays = read_weights(Path(weights) if weights else None, network.MODEL, like).arrays
        planners["rl"] = partial(network.learned, arrays, variations=network.VARIATIONS)
    workload = source if isinstance(source, Workload) else load_workload(source)
    grouped = list(cut_into_groups(workload.jobs, cluster))
    with collector_paused():
        groups = [group_of(jobs, cluster) for jobs in grouped]
    fetch_s = sum(sum(group.fetch_s) for group in groups)
    compute_s = sum(sum(group.work_s) for group in groups) / cluster.processors
    results, traces = [], {}
    for name in names:
        with collector_paused():
            timetables = drive(play(watch(name, groups)), planners[name])
        total_s = sum(timetable.makespan_s for timetable in timetables)
        over_bound = statistics.fmean(
            timetable.makespan_s / group.bound_s if group.bound_s else 1.0
            for timetable, group in zip(timetables, groups, strict=True)
        )
        shares = compute_s / (total_s or 1), fetch_s / (total_s or 1)
        results.append(StagesResult(name, total_s, *shares, over_bound))
        if keep_traces:
            traces[name] = trace_of(zip(grouped, timetables, strict=True), workload.name, name)
    return StagesOutcome(
        cluster=cluster,
        batches=len(groups),
        bound_s=sum(group.bound_s for group in groups),
        results=tuple(results),
        traces=traces,
    )
