"""Megha's messages, with FedSort's order or without.

    global master -- request --> local master -- launch --> worker
          ^                        |    |                     |
          +---- refusal, state ----+    +<------- end --------+   no delay: it watches its workers
          +---- completion or heartbeat, state -----+

So a task that waits for nothing costs three messages. A borrowed worker goes back to its
partition when its task ends. A heartbeat is left out if its cluster has not changed since the
last, which changes no view and keeps a long, quiet trace cheap.
"""

import math
from typing import Any

from wfxform.sim.federated.early import EarlyStarts
from wfxform.sim.federated.masters import GlobalMaster
from wfxform.sim.federated.numbering import Tasks
from wfxform.sim.federated.outcomes import Outcomes
from wfxform.sim.federated.records import Federation
from wfxform.sim.kernel import Kernel

_REQUEST, _END, _COMPLETION, _ARRIVAL, _REFUSAL, _BEAT, _HEARD, _EARLY, _RELEASE = range(9)


def play(
    tasks: Tasks, federation: Federation, sorts: bool, early_share: float = 0.0, seed: int = 0
) -> Outcomes:
    """A plain task's life is written out in one loop, because calls would double its cost."""
    outcomes, kernel = Outcomes(tasks, federation), Kernel[Any]()
    at, message_s, count = kernel.at, federation.message_s, federation.global_masters
    masters = [GlobalMaster(number, federation, sorts, seed) for number in range(count)]
    free = [(1 << size) - 1 for size in federation.cluster_sizes]
    seen = [[0] * len(free) for _ in masters]
    changed: set[int] = set()
    job_of, children, duration_s = tasks.job, tasks.children, tasks.duration_s
    parents_left, tasks_left = tasks.parent_count[:], len(tasks)
    start_s, end_s, cluster_of = outcomes.start_s, outcomes.end_s, outcomes.cluster
    early = EarlyStarts(outcomes, parents_left, early_share) if early_share else None
    roused: list[GlobalMaster] = []
    at(0.0, _ARRIVAL, 0)
    while tasks_left:
        for now_s, _, kind, subject in kernel.advance():
            if kind == _REQUEST:
                master, (cluster, placements) = subject
                refused, launch_s = [], now_s + message_s
                for task, worker in placements:
                    seen[master.number][cluster] ^= worker
                    if not free[cluster] & worker:
                        refused.append(task)
                        continue
                    free[cluster] ^= worker
                    start_s[task], cluster_of[task] = launch_s, cluster
                    if not worker & master.own[cluster]:
                        outcomes.repartitions += 1
                    if early and early.concerns[task]:
                        for time_s, reducer in early.after_launch(task, launch_s):
                            at(time_s, _EARLY, reducer)
                        if early.holds(task, (master, cluster, task, worker)):
                            continue
                    at(launch_s + duration_s[task], _END, (master, cluster, task, worker))
                if refused:
                    outcomes.inconsistencies += len(refused)
                    state = free[cluster], seen[master.number][cluster]
                    at(launch_s, _REFUSAL, (master, cluster, state, refused))
            elif kind == _END:
                master, cluster, task, worker = subject
                end_s[task] = now_s
                free[cluster] |= worker
                state = free[cluster], seen[master.number][cluster]
                at(now_s + message_s, _COMPLETION, (master, cluster, state, task))
            elif kind == _COMPLETION:
                master, cluster, state, task = subject
                master.hear(cluster, *state)
                outcomes.completed_s[job_of[task]] = now_s
                tasks_left -= 1
                for child in children[task]:
                    left = parents_left[child] = parents_left[child] - 1
                    if (
                        early
                        and early.concerns[task]
                        and (due_s := early.after_parent(task, child, now_s)) is not None
                    ):
                        at(due_s, _EARLY if left else _RELEASE, child)
                    elif not left:
                        master.push(child)
                roused.append(master)
            elif kind == _ARRIVAL:
                roused.append(master := masters[subject % count])
                for task in tasks.roots[subject]:
                    master.push(task)
                if subject + 1 < len(tasks.jobs):
                    at(tasks.arrival_s[subject + 1], _ARRIVAL, subject + 1)
            elif kind == _REFUSAL:
                master, cluster, state, refused = subject
                master.hear(cluster, *state)
                for task in reversed(refused):
                    master.push_back(task)
                roused.append(master)
            elif kind == _BEAT:
                states = [(one, free[one], [row[one] for row in seen]) for one in sorted(changed)]
                changed.clear()
                at(now_s + message_s, _HEARD, states)
            elif kind == _HEARD:
                for cluster, workers, each_seen in subject:
                    for master, own_seen in zip(masters, each_seen, strict=True):
                        master.hear(cluster, workers, own_seen)
                roused += masters
            elif early and kind == _EARLY:
                if early.begins(subject):
                    roused.append(master := masters[job_of[subject] % count])
                    master.push(subject)
            elif early and (resumed := early.release(subject, now_s + message_s)):
                at(resumed[0], _END, resumed[1])
            if kind <= _END:
                if not changed:
                    at(_next_beat_s(now_s, federation.heartbeat_s), _BEAT, None)
                changed.add(cluster)
        for master in roused:
            while master.queue and master.with_any:
                at(kernel.now_s + message_s, _REQUEST, (master, master.request()))
                outcomes.requests += 1
        roused.clear()
    return outcomes


def _next_beat_s(now_s: float, interval_s: float) -> float:
    return max(now_s, (math.floor(now_s / interval_s) + 1) * interval_s)
