"""What will be free, and when, if estimates hold: a step function that jobs are booked into."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from typing import Generic, TypeVar

import numpy as np

from wfxform.model.batch import Request
from wfxform.sim.job_queue.nodes import NodeView, Room, shape_of
from wfxform.sim.job_queue.observation import QueueView

Need = TypeVar("Need", int, Room)
_GRACE_S = 60.0


def expected_end_s(due_s: float, now_s: float) -> float:
    """A job that is overdue is given as long again."""
    return due_s if due_s > now_s else now_s + max(_GRACE_S, now_s - due_s)


class Timeline(ABC, Generic[Need]):
    def __init__(self, view: QueueView, free: Need, ends: list[tuple[float, Need]]) -> None:
        now_s = view.now_s
        if ends and ends[0][0] <= now_s:
            ends = [(expected_end_s(due_s, now_s), need) for due_s, need in ends]
            ends.sort(key=lambda end: end[0])
        self.times_s = [now_s]
        self.free: list[Need] = [free]
        for end_s, need in ends:
            free = free + need
            if end_s == self.times_s[-1]:
                self.free[-1] = free
            else:
                self.times_s.append(end_s)
                self.free.append(free)

    def book(self, job: Request, start_s: float, need: Need) -> None:
        """A negative need cancels a booking."""
        first, last = self._step(start_s), self._step(start_s + job.estimate_s)
        self.free[first:last] = [free - need for free in self.free[first:last]]

    def _step(self, time_s: float) -> int:
        at = bisect_left(self.times_s, time_s)
        if at == len(self.times_s) or self.times_s[at] != time_s:
            self.times_s.insert(at, time_s)
            self.free.insert(at, self.free[at - 1])
        return at

    @abstractmethod
    def earliest(self, job: Request) -> tuple[float, Need]: ...

    @abstractmethod
    def overbooked(self) -> bool: ...


class PoolTimeline(Timeline[int]):
    def __init__(self, view: QueueView) -> None:
        super().__init__(view, view.free, [(due_s, procs) for due_s, _, procs in view.dues])

    def earliest(self, job: Request) -> tuple[float, int]:
        procs, estimate_s, start_s = job.procs, job.estimate_s, None
        for time_s, free in zip(self.times_s, self.free, strict=True):
            if start_s is not None and time_s >= start_s + estimate_s:
                break
            if free < procs:
                start_s = None
            elif start_s is None:
                start_s = time_s
        assert start_s is not None
        return start_s, procs

    def overbooked(self) -> bool:
        return min(self.free) < 0


class NodeTimeline(Timeline[Room]):
    def __init__(self, view: NodeView) -> None:
        ends = [(due_s, view.give_back(job, 0 * view.room)) for due_s, job, _ in view.dues]
        super().__init__(view, view.room, ends)
        self._placer = view.placer

    def earliest(self, job: Request) -> tuple[float, Room]:
        shape, free = shape_of(job), np.array(self.free)
        lasts = np.searchsorted(self.times_s, np.array(self.times_s) + job.estimate_s)
        for first in np.flatnonzero(free[:, 0].sum(axis=1) >= job.procs):
            room = free[first : max(lasts[first], first + 1)].min(axis=0)
            if self._placer.fits(shape, room):
                return self.times_s[first], self._placer.place(shape, room)
        raise ValueError(f"job {job.id} does not fit the empty cluster")

    def overbooked(self) -> bool:
        return bool(np.min(self.free) < 0)
