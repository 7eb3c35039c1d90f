"""Estimate an engine's delays from the gaps in the record of a run.

parent  =====                     A task that had a free slot when its last parent ended
child        .......=====         shows the engine's whole delay. One that waited for a slot
other   =========                 shows only the dispatch: the part of that delay for which
queued           ...=====         the slot is already taken.
"""

import heapq
from statistics import median, quantiles
from typing import NamedTuple

from msgspec.structs import replace

from wfxform.model.cluster import Cluster
from wfxform.model.record import Record
from wfxform.model.workflow import Workflow
from wfxform.sim.dag import Simulation

# Under wfxform's own executor, a shorter gap is only the launch of a process.
_LAUNCH_S = 0.02


class Delays(NamedTuple):
    latency_s: float
    dispatch_s: float
    delays_first_jobs: bool = True
    delay_spread_s: float | None = None


def estimate_delays(record: Record, cluster: Cluster) -> Delays | None:
    """`cluster` is the recorded one. None if the record does not say when tasks followed others."""
    after_parents, after_slots = _gaps_s(record, cluster)
    if not after_parents:
        return None
    whole_s = median(after_parents)
    dispatch_s = min(whole_s, median(after_slots or [0.0]))
    if not whole_s or (record.engine == "local" and whole_s < _LAUNCH_S):
        return Delays(0.0, 0.0)
    first_s = min(span.start_s for span in record.trace.spans) if record.trace else 0.0
    delays = Delays(whole_s - dispatch_s, dispatch_s, first_s > whole_s / 2)
    share = _share_that_fits(record, cluster, replace(cluster, **delays._asdict()))
    return delays._replace(
        latency_s=round(share * delays.latency_s, 3),
        dispatch_s=round(share * dispatch_s, 3),
        delay_spread_s=_spread_s(after_parents, after_slots),
    )


def is_playable(workflow: Workflow) -> bool:
    return all(t.runtime_s is not None and t.role == "plain" for t in workflow.tasks.values())


def _spread_s(*kinds: list[float]) -> float | None:
    """Two gaps in three are this near to the median of their kind, so a rare long wait in a
    queue counts for nothing. None if no kind has two gaps to compare.
    """
    middles = [(gaps, median(gaps)) for gaps in kinds if len(gaps) > 1]
    offsets_s = [abs(gap - middle) for gaps, middle in middles for gap in gaps]
    return quantiles(offsets_s, n=3, method="inclusive")[-1] if offsets_s else None


def _gaps_s(record: Record, cluster: Cluster) -> tuple[list[float], list[float]]:
    tasks, parents = record.workflow.tasks, record.workflow.parents
    every = sorted(record.trace.spans if record.trace else (), key=lambda span: span.start_s)
    last = {s.task: s for s in every if s.task in tasks and s.role in ("plain", "finish")}
    ends_s = {task_id: span.end_s for task_id, span in last.items()}
    for task_id, span in last.items():
        # What an engine's own script adds to a task's runtime is a delay too.
        if span.role == "plain" and (runtime_s := tasks[task_id].runtime_s) is not None:
            ends_s[task_id] = min(span.end_s, span.start_s + runtime_s)
    # Under Pegasus a finish is a child of its start.
    edges = record.trace.parents if record.trace else {}
    starts = (s for s in every if s.role == "start" and s.task in edges.get(s.reducer or "", ()))
    tied_s = {span.reducer: span.end_s for span in starts}
    after_parents: list[float] = []
    after_slots: list[float] = []
    slots, free_s = cluster.slots, [0.0] * cluster.slots
    turns_s = {name: [0.0] * most for name, most in cluster.most_at_once.items()}
    early = record.trace.early_slot_uses if record.trace else []
    for span in sorted([*last.values(), *early], key=lambda span: span.start_s):
        taken = [heapq.heappop(free_s) for _ in range(max(1, min(span.cores, slots)))]
        if span.role == "start":
            for free_at_s in taken:
                heapq.heappush(free_s, max(free_at_s, span.end_s))
            continue
        ready_s = max((ends_s.get(parent, 0.0) for parent in parents[span.task]), default=0.0)
        ready_s = max(ready_s, tied_s.get(span.task, 0.0))
        if turns := turns_s.get(tasks[span.task].name):
            ready_s = max(ready_s, heapq.heapreplace(turns, ends_s[span.task]))
        if (since_s := max(ready_s, taken[-1])) > 0:
            gaps = after_parents if ready_s >= taken[-1] else after_slots
            gaps.append(max(0.0, span.start_s - since_s))
        for _ in taken:
            heapq.heappush(free_s, ends_s[span.task])
    return after_parents, after_slots


def _share_that_fits(record: Record, prompt: Cluster, delayed: Cluster) -> float:
    """A limit that the record does not state, such as memory, makes gaps too. So the delays are
    cut back until they explain no more time than the run took.
    """
    workflow = record.workflow
    if not (is_playable(workflow) and record.plain_makespan_s):
        return 1.0
    least_s, most_s = (Simulation(workflow, one).makespan_s() for one in (prompt, delayed))
    if most_s <= max(least_s, record.plain_makespan_s):
        return 1.0
    return max(0.0, (record.plain_makespan_s - least_s) / (most_s - least_s))
