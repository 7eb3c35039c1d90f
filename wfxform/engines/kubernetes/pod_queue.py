"""Put a run's waiting pods to one of the policies in `wfxform.scheduling`.

A policy expects the whole workflow before it begins, but Nextflow reveals a task only when it is
ready. So each round makes a new policy, for a workflow of what is known now:

    running and waiting tasks  -->  one job for each process further down  -->  ...

The learner, the rotation and the random numbers belong to the run, and carry over. A policy knows
only cores and memory, so a queue holds pods of one kind, and a node that they may not use is shown
as full. Its cores are thousandths of a core.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wfxform.engines.kubernetes.cluster_state import ClusterState
from wfxform.engines.kubernetes.node_rules import liking
from wfxform.engines.kubernetes.objects import CPU, MEMORY, Pod
from wfxform.engines.kubernetes.run import RegisteredRun
from wfxform.model.cluster import Machine
from wfxform.model.workflow import Task
from wfxform.scheduling.capacity import Capacity
from wfxform.scheduling.informed import informed_policy
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.order_and_placement import order_and_placement
from wfxform.scheduling.policy import Decision, Policy
from wfxform.scheduling.predictive import Predictive
from wfxform.scheduling.strategies import INFORMED

_NO_ROOM = (-1, -1)
"""Too little even for a pod that asks for nothing."""
_LATER_TASK_SIZE = (1000, 0)


class Ready(NamedTuple):
    pod: Pod
    task: Task


def is_strategy(name: str) -> bool:
    return name in INFORMED or order_and_placement(name) is not None


class PodQueue:
    """Lasts one round. `admitting` names the nodes whose own rules admit pods of this kind."""

    def __init__(
        self,
        run: RegisteredRun,
        ready: Sequence[Ready],
        admitting: Sequence[str],
        cluster: ClusterState,
    ) -> None:
        self.run, self._ready, self._cluster, self._sample = run, ready, cluster, ready[0].pod
        self._names = list(run.nodes)
        self._number = {name: at for at, name in enumerate(self._names)}
        liked = {name: liking(self._sample, cluster.nodes[name]) for name in admitting}
        self._tiers = [
            [name for name in admitting if liked[name] >= least]
            for least in sorted(set(liked.values()), reverse=True)
        ]
        """The best-liked nodes, then those and the next best, and so on."""
        self._room = {name: self._room_on(name) for name in admitting}
        self._asking: tuple[Policy, Decision] | None = None

    def refresh(self, node: str) -> None:
        """After any pod has been placed there."""
        if node in self._room:
            self._room[node] = self._room_on(node)

    def choose(self, now_s: float) -> tuple[Ready, str] | None:
        """After None, the queue has nothing more to place in this round."""
        room = self._room | dict.fromkeys(self._cluster.barred_nodes(self._sample), _NO_ROOM)
        self._asking = self._asking or self._begin(room, now_s)
        if not self._asking:
            return None
        policy, decision = self._asking
        free = decision.free
        for tier in self._tiers:
            free.cores, free.memory_bytes = [-1] * len(self._names), [-1] * len(self._names)
            free.open = 0
            for name in tier:
                at = self._number[name]
                free.cores[at], free.memory_bytes[at] = room[name]
                free.open |= 1 << at
            placement = policy(decision)
            decision.arrived.clear()
            if placement:
                return self._ready[placement[0]], self._names[placement[1]]
        return None

    def _room_on(self, node: str) -> tuple[int, int]:
        if self._cluster.lack(node, self._sample.other_requests):
            return _NO_ROOM
        return max(0, self._cluster.free(node, CPU)), max(0, self._cluster.free(node, MEMORY))

    def _begin(
        self, room: Mapping[str, tuple[int, int]], now_s: float
    ) -> tuple[Policy, Decision] | None:
        run, sizes = self.run, {ready.pod.size for ready in self._ready}
        if not _fitting(sizes, set(room.values())):
            return None
        running = [(t, b) for t, b in run.running.values() if room.get(b.node, _NO_ROOM)[0] >= 0]
        # A policy looks only so far past a job that fits nowhere. It is therefore not shown a pod
        # that would not fit even after the run's own pods have ended.
        reach = dict(room)
        for _, bound in running:
            cores, memory_bytes = reach[bound.node]
            reach[bound.node] = cores + bound.size[0], memory_bytes + bound.size[1]
        sizes = _fitting(sizes, set(reach.values()))
        self._ready = [ready for ready in self._ready if ready.pod.size in sizes]
        nodes = self._cluster.nodes
        jobs = _jobs(
            [Machine(name, max(1, nodes[name].allocatable[CPU])) for name in self._names],
            [(task, pod.size) for pod, task in self._ready] + [(t, b.size) for t, b in running],
            run.children,
        )
        policy: Policy
        if strategy := order_and_placement(run.strategy):
            policy = strategy(jobs, run.chance, run.rotation)
        else:
            policy = informed_policy(run.strategy, jobs, run.chance, run.learner)
        if isinstance(policy, Predictive):
            for job, (_, bound) in enumerate(running, len(self._ready)):
                policy.take_over(job, self._number[bound.node], min(bound.at_s, now_s))
        return policy, Decision(now_s, list(range(len(self._ready))), [], Capacity(jobs))


def _fitting(sizes: set[tuple[int, int]], rooms: set[tuple[int, int]]) -> set[tuple[int, int]]:
    return {s for s in sizes if any(s[0] <= room[0] and s[1] <= room[1] for room in rooms)}


def _jobs(
    machines: Sequence[Machine],
    known: Sequence[tuple[Task, tuple[int, int]]],
    process_children: Mapping[str, list[str]],
) -> Jobs:
    reached = {task.name for task, _ in known}
    below: set[str] = set()
    for process, its_children in process_children.items():
        if process in reached or process in below:
            below.update(its_children)
    later = [process for process in process_children if process in below]
    number = {process: job for job, process in enumerate(later, len(known))}
    after = {p: [number[child] for child in process_children.get(p, ())] for p in reached | below}
    tasks = [task for task, _ in known] + [Task(process, process) for process in later]
    sizes = [size for _, size in known] + [_LATER_TASK_SIZE] * len(later)
    children = [after[task.name] for task in tasks]
    parents: list[list[int]] = [[] for _ in tasks]
    for job, its_jobs in enumerate(children):
        for child in its_jobs:
            parents[child].append(job)
    return Jobs(
        machines=machines,
        tasks=tasks,
        parents=parents,
        children=children,
        order=range(len(tasks)),
        runtime_s=[0.0] * len(tasks),
        runtimes_by_machine_s={},
        read_s=[0.0] * len(tasks),
        link_s=None,
        cores=[size[0] for size in sizes],
        memory_bytes=[size[1] for size in sizes],
        priority=[0] * len(tasks),
    )
