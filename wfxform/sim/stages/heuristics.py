"""The plans that need no training: Spark's, Johnson's and DelayStage's."""

import math

from wfxform.sim.stages.model import FETCH, follow
from wfxform.sim.stages.records import JobGroup, StagePlan

DELAY_STEPS = 6
DELAYED_STAGES = 32
"""Every delay that is tried costs a whole simulation, so only the longest stages are planned."""


def default(group: JobGroup) -> StagePlan:
    """Spark submits a stage as soon as its parents are done."""
    nothing = [0.0] * len(group)
    return StagePlan(group.widths, nothing, nothing, nothing)


def johnson(group: JobGroup) -> StagePlan:
    """No stage joins a full resource. Those that compute more than they fetch go first, by
    rising fetch time; then the others, by falling compute time.
    """
    fetch_s, compute_s = group.fetch_s, group.compute_s

    def key(stage: int) -> tuple[int, float]:
        return (0, fetch_s[stage]) if fetch_s[stage] < compute_s[stage] else (1, -compute_s[stage])

    priorities = [0.0] * len(group)
    for place, stage in enumerate(sorted(range(len(group)), key=key)):
        priorities[stage] = -place
    return StagePlan(group.widths, priorities, [math.inf] * len(group), [0.0] * len(group))


def delaystage(group: JobGroup) -> StagePlan:
    """Go through the stages, those on longer paths first, and hold each back by the time that
    shortens the makespan most. The longest path is never held.
    """
    plain, holds_s = default(group), [0.0] * len(group)
    plan = StagePlan(plain.limits, plain.priorities, plain.patience_s, holds_s)
    head_s, tail_s, alone_s = group.head_s, group.tail_s, group.alone_s
    best, longest_s = follow(group, plan), max(head_s)
    path_s = [head + tail - own for head, tail, own in zip(head_s, tail_s, alone_s, strict=True)]
    others = set(range(len(group))) - _one_longest_path(group)
    chosen = sorted(others, key=lambda stage: (-alone_s[stage], stage))[:DELAYED_STAGES]
    chosen.sort(key=lambda stage: (-round(path_s[stage] / (longest_s or 1), 9), head_s[stage]))
    for stage in chosen:
        slack_s = best.makespan_s - best.begins_s[FETCH][stage] - tail_s[stage]
        if best.makespan_s <= group.bound_s * (1 + 1e-9):
            break
        kept_s = 0.0
        for step in range(1, DELAY_STEPS + 1) if slack_s > 0 else ():
            holds_s[stage] = slack_s * step / DELAY_STEPS
            tried = follow(group, plan, give_up_s=best.makespan_s)
            if tried.makespan_s < best.makespan_s * (1 - 1e-9):
                best, kept_s = tried, holds_s[stage]
        holds_s[stage] = kept_s
    return plan


def _one_longest_path(group: JobGroup) -> set[int]:
    path, onward = set(), [stage for stage in range(len(group)) if not group.parents[stage]]
    while onward:
        stage = max(onward, key=group.tail_s.__getitem__)
        path.add(stage)
        onward = list(group.children[stage])
    return path
