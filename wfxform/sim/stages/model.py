"""Play groups of stages, each under the plan that a strategy gives for it.

    ready -- hold --> wait for the network --> fetch --> wait for processors --> compute

A phase that has begun is never stopped, though its share changes as others come and go. Holds
and patience are timers on the kernel; a phase's end moves with every change, so it is asked of
its resource instead.
"""

import math
from collections.abc import Generator, Iterable
from heapq import heappop, heappush

from msgspec import Struct

from wfxform.sim.kernel import Kernel
from wfxform.sim.stages.records import JobGroup, StagePlan
from wfxform.sim.stages.sharing import Shared

FETCH, COMPUTE, _HELD = range(3)
_NOT_YET = -1.0


class StageTimes(Struct, frozen=True):
    makespan_s: float
    begins_s: tuple[list[float], list[float]]
    """By phase, then by stage."""
    ends_s: tuple[list[float], list[float]]


Play = Generator[JobGroup, StagePlan, list[StageTimes]]


def play(groups: Iterable[JobGroup]) -> Play:
    timetables = []
    for group in groups:
        timetables.append(follow(group, (yield group)))
    return timetables


def follow(group: JobGroup, plan: StagePlan, give_up_s: float = math.inf) -> StageTimes:
    """Once the plan is sure to end after `give_up_s`, it is dropped, with an infinite makespan."""
    count, children, tail_s = len(group), group.children, group.tail_s
    priorities, patience_s, holds_s = plan.priorities, plan.patience_s, plan.holds_s
    network, processors = resources = Shared(1), Shared(group.processors)
    amounts = group.fetch_s, group.work_s
    limits = [1] * count, list(map(min, plan.limits, group.widths))
    begins_s = [_NOT_YET] * count, [_NOT_YET] * count
    ends_s = [0.0] * count, [0.0] * count
    queues: tuple[list[tuple[float, int]], ...] = [], []
    kernel = Kernel[int]()
    agenda, parents_left = kernel.agenda, list(map(len, group.parents))
    changed = [False, False]

    def begin(phase: int, stage: int, now_s: float) -> None:
        begins_s[phase][stage] = now_s
        resources[phase].enter(stage, amounts[phase][stage], limits[phase][stage], now_s)
        changed[phase] = True

    def offer(phase: int, stage: int, now_s: float) -> None:
        wait_s = patience_s[stage]
        if wait_s <= 0 or not amounts[phase][stage]:
            begin(phase, stage, now_s)
            return
        heappush(queues[phase], (-priorities[stage], stage))
        if wait_s < math.inf:
            kernel.at(now_s + wait_s, phase, stage)

    def ready(stage: int, now_s: float) -> None:
        if holds_s[stage] > 0:
            kernel.at(now_s + holds_s[stage], _HELD, stage)
        else:
            offer(FETCH, stage, now_s)

    for stage in range(count):
        if not parents_left[stage]:
            ready(stage, 0.0)
    now_s, left = 0.0, count
    while left:
        for phase in FETCH, COMPUTE:
            resource, queue = resources[phase], queues[phase]
            while queue and resource.room > 0:
                stage = heappop(queue)[1]
                if begins_s[phase][stage] == _NOT_YET:
                    begin(phase, stage, now_s)
            if changed[phase]:
                resource.settle()
                changed[phase] = False
        fetched_s, computed_s = network.next_s, processors.next_s
        now_s = fetched_s if fetched_s < computed_s else computed_s
        if agenda and agenda[0][0] < now_s:
            for now_s, _, kind, stage in kernel.advance():
                if kind == _HELD:
                    offer(FETCH, stage, now_s)
                elif begins_s[kind][stage] == _NOT_YET:
                    begin(kind, stage, now_s)
            continue
        fetched = network.leave() if fetched_s == now_s else ()
        for stage in processors.leave() if computed_s == now_s else ():
            ends_s[COMPUTE][stage], changed[COMPUTE] = now_s, True
            left -= 1
            for child in children[stage]:
                parents_left[child] -= 1
                if not parents_left[child]:
                    ready(child, now_s)
        for stage in fetched:
            if now_s + tail_s[stage] - group.fetch_s[stage] > give_up_s:
                return StageTimes(math.inf, begins_s, ends_s)
            ends_s[FETCH][stage], changed[FETCH] = now_s, True
            offer(COMPUTE, stage, now_s)
    return StageTimes(now_s, begins_s, ends_s)
