"""Sparrow: no view of the workers at all, but batch sampling with late binding.

For tasks that become ready together, their scheduler leaves a reservation in the queues of twice
as many random workers. A worker that reaches one asks for a task, and gets the job's next, or
none if other workers were quicker.
"""

import random
from collections import deque
from collections.abc import Sequence
from typing import Any

from wfxform.sim.federated.numbering import Tasks
from wfxform.sim.federated.outcomes import Outcomes
from wfxform.sim.federated.records import Federation
from wfxform.sim.kernel import Kernel

PROBES_A_TASK = 2
_PROBES, _ASK, _FREE, _COMPLETION, _ARRIVAL = range(5)


def play(tasks: Tasks, federation: Federation, seed: int = 0) -> Outcomes:
    outcomes, kernel, chance = Outcomes(tasks, federation), Kernel[Any](), random.Random(seed)
    at, message_s, workers = kernel.at, federation.message_s, range(federation.workers)
    cluster_of = [c for c, size in enumerate(federation.cluster_sizes) for _ in range(size)]
    reservations = [deque[int]() for _ in workers]
    """A worker is busy with the first of its own."""
    unplaced: dict[int, deque[int]] = {}
    parents_left, tasks_left = tasks.parent_count[:], len(tasks)

    def probe(job: int, ready: Sequence[int]) -> None:
        unplaced.setdefault(job, deque()).extend(ready)
        laps, rest = divmod(PROBES_A_TASK * len(ready), len(workers))
        probed = [worker for _ in range(laps) for worker in workers] + chance.sample(workers, rest)
        outcomes.requests += len(probed)
        at(kernel.now_s + message_s, _PROBES, (job, probed))

    at(0.0, _ARRIVAL, 0)
    while tasks_left:
        for now_s, _, kind, subject in kernel.advance():
            if kind == _PROBES:
                job, probed = subject
                for worker in probed:
                    if not reservations[worker]:
                        at(now_s + message_s, _ASK, worker)
                    reservations[worker].append(job)
            elif kind == _ASK:
                job, free_s = reservations[subject][0], now_s + message_s
                if job in unplaced:
                    task = unplaced[job].popleft()
                    if not unplaced[job]:
                        del unplaced[job]
                    outcomes.start_s[task], outcomes.cluster[task] = free_s, cluster_of[subject]
                    free_s = outcomes.end_s[task] = free_s + tasks.duration_s[task]
                    at(free_s + message_s, _COMPLETION, task)
                at(free_s, _FREE, subject)
            elif kind == _FREE:
                reservations[subject].popleft()
                if reservations[subject]:
                    at(now_s + message_s, _ASK, subject)
            elif kind == _COMPLETION:
                outcomes.completed_s[tasks.job[subject]] = now_s
                tasks_left -= 1
                for child in tasks.children[subject]:
                    parents_left[child] -= 1
                if ready := [c for c in tasks.children[subject] if not parents_left[c]]:
                    probe(tasks.job[subject], ready)
            else:
                probe(subject, tasks.roots[subject])
                if subject + 1 < len(tasks.jobs):
                    at(tasks.arrival_s[subject + 1], _ARRIVAL, subject + 1)
    return outcomes
