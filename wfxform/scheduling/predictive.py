"""Place by expected finish time along the critical path, from Online Tarema's posterior.

Labels say how heavy a task is, but not whether anything waits for it. Here a job's urgency is
its expected runtime plus the longest expected path after it, and the most urgent goes first:

    critical   takes the machine that ends it soonest, and waits for a busy one if that is sooner;
               until then that machine takes only what is expected to end in time
    the rest   takes the slowest machine on which it delays nothing, so that fast ones stay free;
               when the cluster has more work than time, nothing is spared

An early run is as urgent as its reducer. Where it would hold its slot, it waits until its
producers have theirs.
"""

import math
from bisect import insort
from heapq import heappop, heappush
from itertools import chain
from random import Random
from statistics import median

from wfxform.labels.learner import LabelLearner
from wfxform.model.labels import input_bytes
from wfxform.scheduling.baselines import Hosts
from wfxform.scheduling.capacity import Capacity
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.labelled import tell
from wfxform.scheduling.policy import Decision, Placement
from wfxform.scheduling.queues import LOOKAHEAD

SLACK = 0.7
"""A job may be slowed until its path takes this share of the critical one."""
CROWDED = 0.7
"""From this ratio of the work left to what the cluster can do along the critical path."""
OVERDUE = 0.2
"""A job may be much longer than was thought: at least this share of its time so far is left."""
WORTH_WAITING = 0.95
MAX_WAITING = 8
MAX_BLOCKED = 2
"""So many of the jobs that fit nowhere may keep a machine, lest narrow jobs starve them."""


class Predictive:
    def __init__(self, jobs: Jobs, chance: Random, learner: LabelLearner, waits: bool) -> None:
        self._jobs, self._learner, self._waits = jobs, learner, waits
        self._hosts = Hosts(jobs, chance)
        self._revision = -1
        self._ready: list[tuple[int, float, int]] = []
        """The most urgent last."""
        self._has_arrived = bytearray(len(jobs))
        self._is_placed = bytearray(len(jobs))
        self._unplaced = list(reversed(jobs.order))
        """As of the last rethink; children first."""
        self._running: dict[int, dict[int, float]] = {}
        """By machine: when each plain job began."""
        self._punctual: list[tuple[float, int, int]] = []
        self._overdue: list[tuple[float, int, int]] = []
        """Running jobs, the longest path first, by either case of `_left_s`. Time passes alike
        for all of a heap, so the critical one is found with no scan."""
        number = {task.id: job for job, task in enumerate(jobs.tasks) if task.role == "finish"}
        self._reducer = {
            job: number[task.reducer] for job, task in enumerate(jobs.tasks) if task.reducer
        }
        # Only an engine that lends slots puts a start before its reducer's producers.
        self._holds_slots = any(
            jobs.tasks[job].role == "start" and jobs.priority[job] <= 0 for job in self._reducer
        )
        self._held_back: list[int] = []
        self._runtime_s = [0.0] * len(jobs)
        self._tail_s = [0.0] * len(jobs)
        self._slowness: list[float] = []
        self._fastest_first: list[int] = []
        self._work_s = self._capacity = self._horizon_s = 0.0
        self._horizon_at_s = -1.0

    def __call__(self, decision: Decision) -> Placement | None:
        jobs, free, now_s = self._jobs, decision.free, decision.now_s
        tell(self._learner, jobs, decision)
        for job, machine, _ in decision.ended:
            del self._running[machine][job]
        if self._revision != self._learner.revision:
            self._rethink()
        for job in decision.arrived:
            self._has_arrived[job] = True
            if self._holds_slots and jobs.tasks[job].role == "start":
                self._held_back.append(job)
            else:
                self._enqueue(job)
        for start in [job for job in self._held_back if self._is_due(job)]:
            self._held_back.remove(start)
            self._enqueue(start)
        self._hosts.forget()
        reserved: dict[int, float] = {}
        blocked = 0
        for at in range(len(self._ready) - 1, max(len(self._ready) - LOOKAHEAD, 0) - 1, -1):
            job = self._ready[at][2] * -1
            runtime_s, slowness = self._runtime_s[job], self._slowness
            room = self._hosts.with_room(job, free, self._fastest_first)
            if reserved:
                room = [m for m in room if runtime_s * slowness[m] <= reserved.get(m, math.inf)]
            if not room:
                blocked += 1
                slowest_s = runtime_s * slowness[self._fastest_first[-1]]
                if blocked <= MAX_BLOCKED and slowest_s > self._allowed_s(job, now_s):
                    self._reserve(job, math.inf, reserved, free, now_s)
                continue
            allowed_s, here_s = self._allowed_s(job, now_s), runtime_s * slowness[room[0]]
            if here_s <= allowed_s:
                machine = next(m for m in reversed(room) if runtime_s * slowness[m] <= allowed_s)
            elif self._waits and self._reserve(job, WORTH_WAITING * here_s, reserved, free, now_s):
                continue
            else:
                machine = room[0]
            del self._ready[at]
            self._place(job, machine, now_s)
            return job, machine
        return None

    def take_over(self, job: int, machine: int, began_s: float) -> None:
        """Before the first decision: a job that an earlier policy placed is still running."""
        self._has_arrived[job] = self._is_placed[job] = True
        self._running.setdefault(machine, {})[job] = began_s

    def _is_due(self, start: int) -> bool:
        return all(self._is_placed[job] for job in self._jobs.parents[self._reducer[start]])

    def _enqueue(self, job: int) -> None:
        self._work_s -= self._cores_s(job)
        self._runtime_s[job] = self._expected_s(job)
        self._work_s += self._cores_s(job)
        insort(self._ready, self._entry(job))

    def _entry(self, job: int) -> tuple[int, float, int]:
        return self._jobs.priority[job], self._runtime_s[job] + self._tail_s[job], -job

    def _place(self, job: int, machine: int, now_s: float) -> None:
        self._is_placed[job] = True
        self._work_s -= self._cores_s(job)
        if self._jobs.tasks[job].role == "plain":
            self._running.setdefault(machine, {})[job] = now_s
            self._watch(job, machine, now_s)

    def _watch(self, job: int, machine: int, began_s: float) -> None:
        tail_s = self._tail_s[job] * self._slowness[self._fastest_first[0]]
        end_s = began_s + self._runtime_s[job] * self._slowness[machine]
        heappush(self._punctual, (-end_s - tail_s, job, machine))
        heappush(self._overdue, (OVERDUE * began_s - tail_s, job, machine))

    def _cores_s(self, job: int) -> float:
        return self._runtime_s[job] * self._jobs.cores[job]

    def _expected_s(self, job: int) -> float:
        """On a machine of slowness 1. An input's size counts only once the input exists."""
        task = self._jobs.tasks[job]
        if task.role == "release":
            return 0.0
        if self._has_arrived[job] and (curve := self._curves.get(task.name)):
            return curve.runtime_s(input_bytes(task))
        return self._typical_s.get(task.name, self._unknown_s)

    def _rethink(self) -> None:
        jobs, posterior = self._jobs, self._learner.posterior
        self._revision, self._curves = self._learner.revision, posterior.curves
        fitted_s = {name: curve.runtime_s() for name, curve in self._curves.items()}
        self._unknown_s = median(fitted_s.values() or [1.0])
        means = self._learner.tally.runtime_s
        self._typical_s = {name: mean.value for name, mean in means.items()} | fitted_s
        self._slowness = [math.exp(value) for value in posterior.slowness]
        self._fastest_first = sorted(self._hosts.shuffled, key=self._slowness.__getitem__)
        self._capacity = sum(c / s for c, s in zip(self._hosts.cores, self._slowness, strict=True))
        runtime_s, self._tail_s = self._runtime_s, [0.0] * len(jobs)
        tail_s, is_placed = self._tail_s, self._is_placed
        for job in chain(self._unplaced, self._reducer, *self._running.values()):
            runtime_s[job] = self._expected_s(job)
        self._unplaced = [job for job in self._unplaced if not is_placed[job]]
        for job in self._unplaced:
            path_s = jobs.latency_s + runtime_s[job] + tail_s[job]
            for parent in jobs.parents[job]:
                if path_s > tail_s[parent]:
                    tail_s[parent] = path_s
        for job, reducer in self._reducer.items():
            tail_s[job] = tail_s[reducer] + runtime_s[reducer] - runtime_s[job]
        self._work_s = sum(map(self._cores_s, self._unplaced))
        self._ready = sorted(self._entry(-entry[2]) for entry in self._ready)
        self._horizon_at_s, self._punctual, self._overdue = -1.0, [], []
        for machine, running in self._running.items():
            for job, began_s in running.items():
                self._watch(job, machine, began_s)

    def _left_s(self, job: int, machine: int, began_s: float, now_s: float) -> float:
        spent_s = now_s - began_s
        return max(self._runtime_s[job] * self._slowness[machine] - spent_s, OVERDUE * spent_s)

    def _allowed_s(self, job: int, now_s: float) -> float:
        """How long the job may take without becoming critical."""
        best = self._slowness[self._fastest_first[0]]
        if self._horizon_at_s != now_s:
            self._horizon_at_s, self._horizon_s = now_s, 0.0
            for paths, pace in ((self._punctual, -1.0), (self._overdue, OVERDUE)):
                while paths and paths[0][1] not in self._running[paths[0][2]]:
                    heappop(paths)
                if paths:
                    self._horizon_s = max(self._horizon_s, pace * now_s - paths[0][0])
        self._horizon_s = max(self._horizon_s, self._ready[-1][1] * best)
        if self._work_s > CROWDED * self._capacity * self._horizon_s:
            return -1.0
        return SLACK * self._horizon_s - self._tail_s[job] * best

    def _reserve(
        self, job: int, within_s: float, reserved: dict[int, float], free: Capacity, now_s: float
    ) -> bool:
        """Keep the busy machine that would end the job soonest, if that is `within_s`. Until then
        only what ends in time may use it. Only plain jobs are waited for: they are sure to end.
        """
        jobs, runtime_s = self._jobs, self._runtime_s[job]
        if len(reserved) >= MAX_WAITING or self._learner.is_unsure:
            return False
        best = None
        for machine in self._fastest_first[:LOOKAHEAD]:
            there_s = runtime_s * self._slowness[machine]
            if there_s >= within_s:
                break
            running = self._running.get(machine)
            if machine in reserved or not running:
                continue
            cores, memory_bytes = free.cores[machine], free.memory_bytes[machine]
            ends = sorted((self._left_s(j, machine, at_s, now_s), j) for j, at_s in running.items())
            for left_s, other in ends:
                cores += jobs.cores[other]
                memory_bytes += jobs.memory_bytes[other]
                if cores >= jobs.cores[job] and memory_bytes >= jobs.memory_bytes[job]:
                    if left_s + there_s < within_s:
                        best, within_s = (machine, left_s), left_s + there_s
                    break
        if best:
            reserved[best[0]] = best[1]
        return best is not None
