"""Tarema (Bader et al., 2021), Online Tarema (Tschirpke, 2023), and their rival SJFN.

These policies read no estimate and no machine's speed from `Jobs`. They know what their
`LabelLearner` was given, and what a monitor would report of each task that ends.
"""

import random
from heapq import heappop, heappush

from wfxform.labels.learner import LabelLearner
from wfxform.model.labels import Labels, observation
from wfxform.scheduling.baselines import HostQueue, Hosts, chain_lengths, size_fraction
from wfxform.scheduling.capacity import Capacity
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.policy import Decision, Placement
from wfxform.scheduling.queues import LOOKAHEAD


def tell(learner: LabelLearner, jobs: Jobs, decision: Decision) -> None:
    for job, machine, runtime_s in decision.ended:
        learner.observe(observation(jobs.tasks[job], runtime_s, jobs.machines[machine].name))


class ShortestOnFastest(HostQueue):
    """SJFN: the job whose type has been shortest, on the fastest machine with room."""

    def __init__(self, jobs: Jobs, chance: random.Random, learner: LabelLearner) -> None:
        super().__init__(jobs, chance)
        self._runtime_s = learner.tally.runtime_s
        rank = {node: at for at, group in enumerate(learner.groups()) for node in group.nodes}
        self.hosts.shuffled.sort(key=lambda machine: rank[jobs.machines[machine].name])

    def rank(self, job: int, now_s: float) -> float:
        mean = self._runtime_s.get(self.jobs.tasks[job].name)
        return mean.value if mean else 0.0

    def machine_for(self, job: int, free: Capacity) -> int | None:
        return next(iter(self.hosts.with_room(job, free)), None)


_Head = tuple[int, int, float, int, int]
"""Minus the priority, the type's turn, the tie-break, the order of arrival, the job."""


class Tarema:
    """Each job goes to the emptiest machine of the best-matching group that has room; without a
    label, of the fastest such group; and while node speeds are uncertain, to a random one.

    Jobs go in order of arrival, or with `least_finished_first` by their type's `Learner.turn`.
    Ties go to the longest chain and then to the largest input, as in the Common Workflow
    Scheduler: the last of a type wait longest, and should not be its long ones.
    """

    def __init__(
        self, jobs: Jobs, chance: random.Random, learner: LabelLearner, least_finished_first: bool
    ) -> None:
        self._jobs, self._chance, self._learner = jobs, chance, learner
        self._explores = False
        self._chain = chain_lengths(jobs) if least_finished_first else None
        self._hosts = Hosts(jobs, chance)
        self._turn = 0
        self._waiting: dict[str, list[tuple[int, float, int, int]]] = {}
        self._heads: list[_Head] = []
        """Each type's first job. An entry that is out of date is dropped when it comes up."""
        self._labels: Labels | None = None
        self._group_of: list[str] = []

    def __call__(self, decision: Decision) -> Placement | None:
        jobs = self._jobs
        tell(self._learner, jobs, decision)
        for job in decision.arrived:
            self._turn += 1
            tie = -self._chain[job] - size_fraction(jobs.tasks[job]) if self._chain else 0
            entry = (-jobs.priority[job], tie, self._turn, job)
            heappush(self._waiting.setdefault(jobs.tasks[job].name, []), entry)
        changed = {jobs.tasks[job].name for job in decision.arrived}
        changed.update(jobs.tasks[job].name for job, _, _ in decision.ended)
        if self._chain and self._explores != self._learner.explores:
            self._explores = not self._explores
            changed.update(self._waiting)
        for name in changed:
            self._offer(name)
        self._hosts.forget()
        passed: dict[str, _Head] = {}
        placement = None
        while self._heads and not placement and len(passed) < LOOKAHEAD:
            head = heappop(self._heads)
            job, name = head[-1], jobs.tasks[head[-1]].name
            if head != self._head(name):
                continue
            if room := self._hosts.with_room(job, decision.free):
                placement = job, self._choose(name, room, decision.free)
                heappop(self._waiting[name])
                self._offer(name)
            else:
                passed[name] = head
        for head in passed.values():
            heappush(self._heads, head)
        return placement

    def _head(self, name: str) -> _Head | None:
        if not (waiting := self._waiting.get(name)):
            return None
        priority, tie, turn, job = waiting[0]
        return priority, self._learner.turn(name) if self._chain else 0, tie, turn, job

    def _offer(self, name: str) -> None:
        if head := self._head(name):
            heappush(self._heads, head)

    def _choose(self, name: str, room: list[int], free: Capacity) -> int:
        if len(room) == 1:
            return room[0]
        labels = self._learner.labels
        if labels is None:
            return self._chance.choice(room)
        if not self._labels or labels.groups is not self._labels.groups:
            group_of = {node: group.name for group in labels.groups for node in group.nodes}
            self._group_of = [group_of[machine.name] for machine in self._jobs.machines]
        self._labels = labels
        for group in labels.preference(name) or labels.groups:
            if inside := [machine for machine in room if self._group_of[machine] == group.name]:
                room = inside
                break
        return max(room, key=self._hosts.free_share(free))
