"""Machines that differ by resource, and machines with a noisy neighbour.

A task's recorded runtime is cut into a CPU, a memory and an I/O share, and each share is
divided by the machine's speed in that resource. Traces do not record the shares, so `mix_of`
derives them. The rule was fixed before any policy was compared, and no policy uses it.
"""

from collections.abc import Sequence
from typing import NamedTuple, overload

from wfxform.model.cluster import Machine
from wfxform.model.resources import Neighbour, Speeds
from wfxform.model.workflow import Task

IO_BYTES_PER_S = 1e9
HALF_MEMORY_BOUND_BYTES = 2**30
MAX_MEMORY_SHARE = 0.5


class Mix(NamedTuple):
    cpu: float
    memory: float
    io: float


def mix_of(task: Task) -> Mix:
    """I/O is the time off the CPU, or that of moving the task's bytes if that is longer. Of the
    rest, a large resident set spends up to half waiting for memory. With no record, all is CPU.
    """
    used, runtime_s = task.consumption, task.runtime_s
    if used is None or not runtime_s:
        return Mix(1.0, 0.0, 0.0)
    waiting_s = 0.0 if used.cpu_s is None else runtime_s - used.cpu_s
    io = min(1.0, max(waiting_s, (used.io_bytes or 0) / IO_BYTES_PER_S) / runtime_s)
    resident = used.peak_memory_bytes or 0
    memory = (1 - io) * MAX_MEMORY_SHARE * resident / (resident + HALF_MEMORY_BOUND_BYTES)
    return Mix(1 - io - memory, memory, io)


class _CostRow(Sequence[float]):
    """A row of the cost matrix, worked out on demand: tasks × machines would not fit in memory."""

    def __init__(self, runtime_s: float, mix: Mix, speeds: Sequence[Speeds]) -> None:
        self._work_s = tuple(runtime_s * share for share in mix)
        self._speeds = speeds

    def __len__(self) -> int:
        return len(self._speeds)

    @overload
    def __getitem__(self, machine: int) -> float: ...
    @overload
    def __getitem__(self, machine: slice) -> Sequence[float]: ...
    def __getitem__(self, machine: int | slice) -> float | Sequence[float]:
        if isinstance(machine, slice):
            return list(self)[machine]
        (cpu_s, memory_s, io_s), (cpu, memory, io) = self._work_s, self._speeds[machine]
        return cpu_s / cpu + memory_s / memory + io_s / io


def mixed_rows(
    tasks: Sequence[Task], runtimes_s: Sequence[float], machines: Sequence[Machine]
) -> dict[int, Sequence[float]]:
    """Every job's row, if any machine has speeds by resource."""
    if not any(machine.speeds for machine in machines):
        return {}
    speeds = [machine.resource_speeds for machine in machines]
    return {job: _CostRow(runtimes_s[job], mix_of(task), speeds) for job, task in enumerate(tasks)}


def beside(neighbour: Neighbour, start_s: float, work_s: float) -> float:
    """How long `work_s` of work takes from `start_s` on."""
    before_s = min(work_s, max(0.0, neighbour.from_s - start_s))
    shared_s = max(0.0, neighbour.until_s - max(start_s, neighbour.from_s))
    slowed_s = min(work_s - before_s, shared_s / neighbour.slowdown)
    return work_s + slowed_s * (neighbour.slowdown - 1)
