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
from wfxform.planner.streams import stream_overlap_s

WRAPPER_COST_S = 0.1
LOCAL_LATENCY_S = 0.005

_NO_GAIN = "splitting it is not predicted to shorten the run; `wfxform advise` says why"


def plan_splits(
    workflow: Workflow,
    profiles: Sequence[Profile] = (),
    *,
    catalogue: Sequence[Profile] = (),
    forced: Collection[str] = (),
    streamed: Collection[str] = (),
    finds_streams: bool = True,
    latency_s: float = LOCAL_LATENCY_S,
    read_list: ListReader | None = None,
    predictor: Predictor | None = None,
) -> SplitPlan:
    """The catalogue serves the tools that `profiles` do not describe. Without `finds_streams`,
    only the tasks that `streamed` names have any.
    """
    judged = list(judge_candidates(workflow, profiles, catalogue, forced, streamed=streamed))
    if not finds_streams:
        judged = [_without_streams(one) if isinstance(one, Eligible) else one for one in judged]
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
    wrapper_s: float = WRAPPER_COST_S,
) -> SplitPlan:
    """A plan that can be simulated. To be run, it also needs its neighbours."""
    eligible: dict[TaskId, Eligible] = {}
    kept: dict[TaskId, Kept] = {}
    reducers: list[Reducer] = []
    by_rule: dict[TaskId, Split] = {}
    for candidate in judged:
        if isinstance(candidate, Kept):
            kept[candidate.task] = candidate
            continue
        task = candidate.task
        reading = predict_reading(workflow, task, candidate.profile, read_list, candidate.growing)
        runtime_s = reading.runtime_s if task.runtime_s is None else task.runtime_s
        # A predictor weighs the latency itself, so only the hopeless are withheld from it.
        delay_s, cost_s = (0.0, 0.0) if predictor else (latency_s, wrapper_s + latency_s)
        split = cut(
            workflow,
            task.id,
            reading.touches,
            runtime_s=runtime_s,
            latency_s=delay_s,
            streams=reading.streams,
            earlier=by_rule,
            stdout_bytes=reading.stdout_bytes,
        )
        overlap_s = _overlap_s(workflow, split, candidate)
        is_hopeful = split.streams and (predictor or candidate.as_pipes)
        if candidate.needs_streams and not split.streams and not candidate.forced:
            kept[task.id] = Kept(task.id, "its producers end before it could begin to follow them")
        elif candidate.forced or is_hopeful or overlap_s > cost_s:
            eligible[task.id], by_rule[task.id] = candidate, split
            reducers.append(
                Reducer(
                    task.id,
                    reading.touches,
                    runtime_s or 0.0,
                    candidate.forced,
                    streams=reading.streams,
                    needs_streams=candidate.needs_streams,
                    stdout_bytes=reading.stdout_bytes,
                )
            )
        else:
            reason = f"only {overlap_s:.2f} s of its work could overlap its producers"
            cost = f", and a split costs {cost_s:.2f} s" if cost_s else ""
            kept[task.id] = Kept(task.id, reason + cost + candidate.basis + candidate.stream_advice)
    if predictor:
        plan = search(workflow, reducers, latency_s, predictor)
    else:
        plan = SplitPlan(tuple(by_rule.values()), producer_priorities(workflow, by_rule.values()))
    splits = tuple(_explained(workflow, s, eligible.pop(s.reducer)) for s in plan.splits)
    for task_id, one in eligible.items():
        kept[task_id] = Kept(task_id, _NO_GAIN + one.basis + one.stream_advice)
    in_order = (kept[task_id] for task_id in workflow.order if task_id in kept)
    return SplitPlan(splits, plan.priorities, tuple(in_order))


def _without_streams(candidate: Eligible) -> Eligible | Kept:
    if candidate.as_pipes:
        return candidate
    if candidate.needs_streams and not candidate.forced:
        return Kept(candidate.task.id, _NO_GAIN + candidate.basis)
    return replace(candidate, growing={})


def _overlap_s(workflow: Workflow, split: Split, candidate: Eligible) -> float:
    runtime_s = split.runtime_s or 0.0
    overlap_s = early_share(workflow, split) * runtime_s
    if split.streams and (last := split.streams[-1]).file == split.touches[-1].file:
        producer_s = candidate.growing[last.file].runtime_s
        streamed_s = stream_overlap_s(last, runtime_s, producer_s or runtime_s)
        return max(overlap_s, streamed_s)
    return overlap_s


def _explained(workflow: Workflow, split: Split, candidate: Eligible) -> Split:
    profile, runtime_s = candidate.profile, split.runtime_s
    order = describe(profile.read_order if profile else ReadOrder("arguments"))
    inputs, releases = _count(len(split.touches), "late input"), len(split.releases)
    reason = f"reads {inputs} {order}, through {_count(releases, 'release')}"
    as_pipes = candidate.as_pipes and bool(split.streams)
    if split.streams:
        reason += f", and streams {len(split.streams)}"
        reason += " through a pipe, as --stream allows" if as_pipes else ""
    if runtime_s:
        overlap_s = _overlap_s(workflow, split, candidate)
        reason += f"; {overlap_s:.2f} s of its {runtime_s:.2f} s can overlap its producers"
    return replace(split, reason=reason + candidate.basis, as_pipes=as_pipes)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
