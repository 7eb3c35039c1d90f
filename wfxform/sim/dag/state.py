"""The state of one simulated run, and the few moves that change it.

Only this side knows the true runtimes: each is its estimate times the job's `luck`.
"""

import math
from collections.abc import Sequence
from typing import Final

from wfxform.model.cluster import Cluster
from wfxform.scheduling.capacity import Capacity
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.policy import Decision
from wfxform.sim.dag.unequal import beside
from wfxform.sim.kernel import Kernel

# Kinds of event. From EARLY_STOP on, they concern early runs.
ENDED: Final = 0
READY: Final = 1
BEGUN: Final = 2
EARLY_STOP: Final = 3
EARLY_TIMEOUT: Final = 4
EARLY_JOB_ENDED: Final = 5
EARLY_PART_WRITTEN: Final = 6
EARLY_DISPATCHED: Final = 7

NOWHERE: Final = -1


class DagState:
    def __init__(self, jobs: Jobs, cluster: Cluster, luck: Sequence[float]) -> None:
        self.jobs, self.cluster, self.luck = jobs, cluster, luck
        self.kernel: Kernel[int] = Kernel()
        self.free = Capacity(jobs)
        self.decision = Decision(0.0, [], [], self.free)
        self.queued: set[int] = set()
        self.machine = [NOWHERE] * len(jobs)
        self.start_s = [math.nan] * len(jobs)
        self.end_s = [math.nan] * len(jobs)
        self.waits: dict[int, list[tuple[float, float, int]]] = {}
        """From when until when a job was blocked, and the machine on which it went on."""
        self.verdicts: dict[int, tuple[bool, str]] = {}
        """For each split reducer: whether its early run was adopted, and why not."""

    def true_s(self, job: int, machine: int) -> float:
        jobs = self.jobs
        work_s = jobs.compute_s(job, machine) * self.luck[job] + jobs.read_s[job]
        neighbour = jobs.machines[machine].neighbour
        return beside(neighbour, self.kernel.now_s, work_s) if neighbour else work_s

    def true_anywhere_s(self) -> list[float] | None:
        """`true_s` of every plain job, if it does not depend on the machine."""
        jobs, speed = self.jobs, self.jobs.machines[0].speed
        if jobs.runtimes_by_machine_s or jobs.machines[-1].speed != speed:
            return None
        if any(machine.neighbour for machine in jobs.machines):
            return None
        columns = zip(jobs.runtime_s, self.luck, jobs.read_s, strict=False)
        return [runtime_s / speed * luck + read_s for runtime_s, luck, read_s in columns]

    def queue(self, job: int) -> None:
        self.queued.add(job)
        self.decision.arrived.append(job)

    def occupy(self, job: int, machine: int) -> None:
        self.free.take(machine, self.jobs.cores[job], self.jobs.memory_bytes[job])
        self.machine[job] = machine
        self.start_s[job] = self.kernel.now_s

    def vacate(self, job: int) -> None:
        self.free.give(self.machine[job], self.jobs.cores[job], self.jobs.memory_bytes[job])
        self.end_s[job] = self.kernel.now_s
