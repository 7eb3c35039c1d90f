"""Tasks that share a machine slow each other, by how much of each resource they use.

Whenever one comes or goes, the others' ends are put on the agenda anew, and the old entries are
known by their wrong time. Split reducers and their early runs take no part.
"""

from collections import defaultdict

from wfxform.model.resources import RESOURCES
from wfxform.sim.dag.state import ENDED, DagState
from wfxform.sim.dag.unequal import mix_of


class Interference:
    def __init__(self, state: DagState) -> None:
        self._state, stated = state, state.cluster.interference
        self._added = [[stated.get(r, {}).get(k, 0.0) for k in RESOURCES] for r in RESOURCES]
        self._mix = list(map(mix_of, state.jobs.tasks))
        self._running: defaultdict[int, dict[int, tuple[float, float, float]]] = defaultdict(dict)
        """By machine and job: when it begins to compute, when it would end, and its slowdown."""

    def begin(self, job: int, machine: int, from_s: float, work_s: float) -> None:
        self._running[machine][job] = from_s, from_s + work_s, 1.0
        self._state.kernel.at(from_s + work_s, ENDED, job)
        self._settle(machine)

    def ends(self, job: int) -> bool:
        machine = self._state.machine[job]
        entry = self._running[machine].get(job)
        if is_due := entry is not None and entry[1] == self._state.kernel.now_s:
            del self._running[machine][job]
            self._settle(machine)
        return is_due

    def _settle(self, machine: int) -> None:
        kernel, jobs, running = self._state.kernel, self._state.jobs, self._running[machine]
        busy = [sum(jobs.cores[job] * self._mix[job][k] for job in running) for k in range(3)]
        for job, (from_s, end_s, before) in running.items():
            mix, cores = self._mix[job], jobs.cores[job]
            others = [max(used - cores * own, 0.0) for used, own in zip(busy, mix, strict=True)]
            added = sum(mix[r] * self._added[r][k] * others[k] for r in range(3) for k in range(3))
            slowdown = 1 + added / max(jobs.machines[machine].cores - cores, 1)
            if slowdown != before:
                since_s = max(from_s, kernel.now_s)
                end_s = since_s + (end_s - since_s) * slowdown / before
                running[job] = from_s, end_s, slowdown
                kernel.at(end_s, ENDED, job)
