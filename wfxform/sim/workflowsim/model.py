"""WorkflowSim 1.0's model, which the early-start poster and many scheduling papers use.

It differs from ours in ways that move a makespan by up to a third:

- No task is shorter than 0.1 s, and an input has the size of its first mention as an input.
- A freed machine takes a waiting task before the children of the task that ended are offered.
- HEFT and DHEFT fix only the machine. Each machine runs its tasks in the order they get ready.
- The planners assume 1,000 Mbit/s links whatever the storage, and take the sizes that
  consumers state. DHEFT divides bytes by the 1,000, so it plans for 1,000 bytes a second, even
  within one machine.

Its clock's 0.2 s of start-up and 0.11 s between completions are left out.
"""

import random
from collections import deque
from collections.abc import Mapping

from msgspec.structs import replace

from wfxform.model.cluster import Cluster
from wfxform.model.workflow import FileUse, Workflow
from wfxform.scheduling import queues
from wfxform.scheduling.capacity import members
from wfxform.scheduling.heft import dheft_timetable, heft_timetable
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.policy import Decision, Placement, Policy, Strategy
from wfxform.sim.dag.numbering import link_times_s

SHORTEST_TASK_S = 0.1
AN_INSTANT_S = 1e-6
HEFT_BYTES_PER_S = 1000e6 / 8
DHEFT_BYTES_PER_S = 1000.0


def adapt(workflow: Workflow, cluster: Cluster) -> tuple[Workflow, Cluster]:
    first_mention: dict[str, FileUse] = {}
    tasks = {
        task.id: replace(
            task,
            runtime_s=None if task.runtime_s is None else max(task.runtime_s, SHORTEST_TASK_S),
            inputs=tuple(first_mention.setdefault(use.name, use) for use in task.inputs),
        )
        for task in workflow.tasks.values()
    }
    latency_s = max(cluster.latency_s, AN_INSTANT_S)
    return replace(workflow, tasks=tasks), replace(cluster, latency_s=latency_s)


class _Mapped:
    """First come, first served on each machine. As in `Follower`, early runs are not mapped."""

    def __init__(self, jobs: Jobs, chance: random.Random, machine: list[int]) -> None:
        self._tasks, self._machine = jobs.tasks, machine
        self._waiting: list[deque[int]] = [deque() for _ in jobs.machines]
        self._due = 0
        self._unmapped = queues.Queue(jobs, chance)
        self._priority = jobs.priority

    def __call__(self, decision: Decision) -> Placement | None:
        free, unmapped = decision.free, []
        for job in sorted(decision.arrived, key=lambda job: (-self._priority[job], job)):
            if self._tasks[job].role == "plain":
                self._waiting[self._machine[job]].append(job)
                self._due |= 1 << self._machine[job]
            else:
                unmapped.append(job)
        if placement := self._unmapped(Decision(decision.now_s, unmapped, [], free)):
            return placement
        for machine in members(self._due & free.open):
            waiting = self._waiting[machine]
            if free.fits(waiting[0], machine):
                if len(waiting) == 1:
                    self._due ^= 1 << machine
                return waiting.popleft(), machine
        return None


def _as_planned(jobs: Jobs, bytes_per_s: float) -> Jobs:
    link_s = link_times_s(jobs.tasks, jobs.parents, bytes_per_s, as_read=True)
    return replace(jobs, link_s=link_s, read_s=[0.0] * len(jobs), latency_s=0.0)


def _heft(jobs: Jobs, chance: random.Random) -> Policy:
    return _Mapped(jobs, chance, heft_timetable(_as_planned(jobs, HEFT_BYTES_PER_S)).machine)


def _dheft(jobs: Jobs, chance: random.Random) -> Policy:
    table = dheft_timetable(_as_planned(jobs, DHEFT_BYTES_PER_S), locality=False)
    return _Mapped(jobs, chance, table.machine)


def _random(jobs: Jobs, chance: random.Random) -> Policy:
    machines = range(len(jobs.machines))
    able = ([m for m in machines if jobs.can_run(job, m)] for job in range(len(jobs.order)))
    return _Mapped(jobs, chance, [chance.choice(choices) for choices in able])


STRATEGIES: Mapping[str, Strategy] = {
    "minmin": queues.MinMin,
    "maxmin": queues.MaxMin,
    "roundrobin": queues.Queue,
    "heft": _heft,
    "dheft": _dheft,
    "random": _random,
}
