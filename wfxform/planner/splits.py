"""Decide, for a whole workflow, which reducers start early and how.

With a predictor, a search decides. Without one, a simple rule does: a reducer is split if the
work that can overlap its producers outweighs what a split costs.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from wfxform.model.plan import Kept, Split, SplitPlan
from wfxform.model.profile import Profile, ReadOrder
from wfxform.model.read_order import ListReader, describe
from wfxform.model.workflow import TaskId, Workflow
from wfxform.planner.candidates import Eligible, judge_candidates
from wfxform.planner.cut import cut, early_share
from wfxform.planner.neighbours import find_neighbours
from wfxform.planner.priorities import producer_priorities
from wfxform.planner.reading import predict_reading
from wfxform.planner.search import Predictor, Reducer, search

WRAPPER_COST_S = 0.1
LOCAL_LATENCY_S = 0.005

_NO_GAIN = "splitting it is not predicted to shorten the run; `wfxform advise` says why"


def plan_splits(
    workflow: Workflow,
    profiles: Sequence[Profile] = (),
    *,
    catalogue: Sequence[Profile] = (),
    forced: Collection[str] = (),
    latency_s: float = LOCAL_LATENCY_S,
    read_list: ListReader | None = None,
    predictor: Predictor | None = None,
) -> SplitPlan:
    """The catalogue serves the tools that `profiles` do not describe."""
    judged = list(judge_candidates(workflow, profiles, catalogue, forced))
    plan = plan_candidates(workflow, judged, latency_s, read_list, predictor)
    may_list = {
        one.task.id
        for one in judged
        if isinstance(one, Eligible) and (one.profile is None or one.profile.lists_directory)
    }
    neighbours = find_neighbours(workflow, may_list & {split.reducer for split in plan.splits})
    splits = (replace(split, neighbours=neighbours.get(split.reducer, ())) for split in plan.splits)
    return replace(plan, splits=tuple(splits))


def plan_candidates(
    workflow: Workflow,
    judged: Iterable[Eligible | Kept],
    latency_s: float,
    read_list: ListReader | None = None,
    predictor: Predictor | None = None,
) -> SplitPlan:
    """A plan that can be simulated. To be run, it also needs its neighbours."""
    eligible: dict[TaskId, Eligible] = {}
    kept: dict[TaskId, Kept] = {}
    reducers: list[Reducer] = []
    by_rule: list[Split] = []
    for candidate in judged:
        if isinstance(candidate, Kept):
            kept[candidate.task] = candidate
            continue
        task = candidate.task
        reading = predict_reading(workflow, task, candidate.profile, read_list)
        runtime_s = reading.runtime_s if task.runtime_s is None else task.runtime_s
        # A predictor weighs the latency itself, so only the hopeless are withheld from it.
        delay_s, cost_s = (0.0, 0.0) if predictor else (latency_s, WRAPPER_COST_S + latency_s)
        split = cut(workflow, task.id, reading.touches, runtime_s=runtime_s, latency_s=delay_s)
        overlap_s = _overlap_s(workflow, split)
        if candidate.forced or overlap_s > cost_s:
            eligible[task.id] = candidate
            by_rule.append(split)
            reducers.append(Reducer(task.id, reading.touches, runtime_s or 0.0, candidate.forced))
        else:
            reason = f"only {overlap_s:.2f} s of its work could overlap its producers"
            cost = f", and a split costs {cost_s:.2f} s" if cost_s else ""
            kept[task.id] = Kept(task.id, reason + cost + candidate.basis)
    if predictor:
        plan = search(workflow, reducers, latency_s, predictor)
    else:
        plan = SplitPlan(tuple(by_rule), producer_priorities(workflow, by_rule))
    splits = tuple(_explained(workflow, s, eligible.pop(s.reducer)) for s in plan.splits)
    kept |= {task_id: Kept(task_id, _NO_GAIN + one.basis) for task_id, one in eligible.items()}
    in_order = (kept[task_id] for task_id in workflow.order if task_id in kept)
    return SplitPlan(splits, plan.priorities, tuple(in_order))


def _overlap_s(workflow: Workflow, split: Split) -> float:
    return early_share(workflow, split) * (split.runtime_s or 0.0)


def _explained(workflow: Workflow, split: Split, candidate: Eligible) -> Split:
    profile, runtime_s = candidate.profile, split.runtime_s
    order = describe(profile.read_order if profile else ReadOrder("arguments"))
    inputs, releases = _count(len(split.touches), "late input"), len(split.releases)
    reason = f"reads {inputs} {order}, through {_count(releases, 'release')}"
    if runtime_s:
        overlap_s = _overlap_s(workflow, split)
        reason += f"; {overlap_s:.2f} s of its {runtime_s:.2f} s can overlap its producers"
    return replace(split, reason=reason + candidate.basis)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
