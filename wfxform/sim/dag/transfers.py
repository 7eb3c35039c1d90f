"""Transfers whose cost depends on where a job lands. Shared storage is part of the estimate."""

from collections.abc import Callable, Mapping

from wfxform.sim.dag.state import DagState

Fetch = Callable[[int, int], tuple[float, float]]
"""For a job placed on a machine now: when it can begin, and how long it then copies."""


def over_links(state: DagState) -> Fetch:
    parents, link_s = state.jobs.parents, state.jobs.link_s or ()

    def fetch(job: int, machine: int) -> tuple[float, float]:
        begin_s = state.kernel.now_s
        for parent, cost_s in zip(parents[job], link_s[job], strict=True):
            if state.machine[parent] != machine:
                begin_s = max(begin_s, state.end_s[parent] + cost_s)
        return begin_s, 0.0

    return fetch


def to_local_disks(state: DagState, bytes_per_s: float, sizes: Mapping[str, int]) -> Fetch:
    on_disk: list[set[str]] = [set() for _ in state.jobs.machines]

    def fetch(job: int, machine: int) -> tuple[float, float]:
        task, here = state.jobs.tasks[job], on_disk[machine]
        missing = (use for use in task.inputs if use.name not in here)
        copied = sum(use.size_bytes or sizes.get(use.name, 0) for use in missing)
        here.update(use.name for use in (*task.inputs, *task.outputs))
        return state.kernel.now_s, copied / bytes_per_s

    return fetch
