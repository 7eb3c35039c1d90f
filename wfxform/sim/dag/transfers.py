"""Transfers whose cost depends on where a job lands. Shared storage is part of the estimate."""

from collections.abc import Callable, Mapping

from wfxform.sim.dag.state import Ground

Fetch = Callable[[int, int], tuple[float, float]]
"""For a job placed on a machine now: when it can begin, and how long it then copies."""


def over_links(ground: Ground) -> Fetch:
    parents, link_s = ground.jobs.parents, ground.jobs.link_s or ()

    def fetch(job: int, machine: int) -> tuple[float, float]:
        begin_s = ground.kernel.now_s
        for parent, cost_s in zip(parents[job], link_s[job], strict=True):
            if ground.machine[parent] != machine:
                begin_s = max(begin_s, ground.end_s[parent] + cost_s)
        return begin_s, 0.0

    return fetch


def to_local_disks(ground: Ground, bytes_per_s: float, sizes: Mapping[str, int]) -> Fetch:
    on_disk: list[set[str]] = [set() for _ in ground.jobs.machines]

    def fetch(job: int, machine: int) -> tuple[float, float]:
        task, here = ground.jobs.tasks[job], on_disk[machine]
        missing = (use for use in task.inputs if use.name not in here)
        copied = sum(use.size_bytes or sizes.get(use.name, 0) for use in missing)
        here.update(use.name for use in (*task.inputs, *task.outputs))
        return ground.kernel.now_s, copied / bytes_per_s

    return fetch
