"""Slurm's backfill on nodes, as version 22.05 does it. It is not the earliest plan there is.

Its map holds only reservations, each of whole nodes. For a job it takes the nodes that the map
leaves open, and asks when the running jobs will have freed enough of them. If that clashes with
the map, or more nodes open sooner, it asks again from then.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache

import numpy as np

from wfxform.model.batch import Request
from wfxform.sim.job_queue.nodes import NodeView, Room, Shape, shape_of
from wfxform.sim.job_queue.state import QueueState
from wfxform.sim.job_queue.timeline import expected_end_s

_SHORTEST_S = 60.0
_FIRST_WINDOW_S = 30.0


def start_by_passes(state: QueueState, view: NodeView, order: Sequence[Request]) -> None:
    """A backfilled job changes the next pass's plan, so passes go on until one backfills none."""
    jobs, again = list(order), True
    while again:
        while jobs and not view.fits(jobs[-1]):
            jobs.pop()
        plan, again = NodeMap(view), False
        waiting: list[Request] = []
        for job in jobs:
            found = plan.find(job)
            if found and found[0] == view.now_s:
                view.pinned, again = found[1], bool(waiting)
                state.start(job, backfilled=again)
                plan.when_free.cache_clear()
                continue
            waiting.append(job)
            if found:
                state.promised_s.setdefault(job.id, found[0])
                plan.reserve(job, *found)
        jobs = waiting


class NodeMap:
    """A set of nodes is an integer, with a bit for each."""

    def __init__(self, view: NodeView) -> None:
        self._view = view
        self._times_s = [view.now_s]
        self._open = [_nodes_of(view.placer.empty)]
        self.when_free = cache(self._when_free)

    def find(self, job: Request) -> tuple[float, Room] | None:
        """When the job starts and what it takes; or nothing, if Slurm would give up on it."""
        shape, length_s = shape_of(job), max(job.estimate_s, _SHORTEST_S)
        placer = self._view.placer
        members = _nodes_of(placer.empty * placer.members.get(job.queue, True))
        from_s: float | None = self._view.now_s
        while from_s is not None:
            nodes, later_s = self._open_from(from_s, length_s, members)
            if found := self.when_free(shape, nodes):
                start_s, need = max(from_s, found[0]), found[1]
                if later_s is None or start_s <= later_s:
                    if not self._clashes(_nodes_of(need), start_s, length_s):
                        return start_s, need
                    later_s = start_s
            from_s = later_s
        return None

    def reserve(self, job: Request, start_s: float, need: Room) -> None:
        first, last = self._step(start_s), self._step(start_s + max(job.estimate_s, _SHORTEST_S))
        others = ~_nodes_of(need)
        self._open[first:last] = [nodes & others for nodes in self._open[first:last]]
        for at in range(max(1, first - 1), last + 1):
            if self._open[at] == self._open[at - 1]:
                del self._open[at], self._times_s[at]
                break  # Slurm joins one pair at most, and how far it looks hangs on the steps.

    def _step(self, time_s: float) -> int:
        at = bisect_left(self._times_s, time_s)
        if self._times_s[at : at + 1] != [time_s]:
            self._times_s.insert(at, time_s)
            self._open.insert(at, self._open[at - 1])
        return at

    def _open_from(self, from_s: float, length_s: float, members: int) -> tuple[int, float | None]:
        """The nodes open throughout, the last instant included, and when another one next opens.
        That is looked for only up to two steps past the end.
        """
        times_s, nodes, later_s = self._times_s, members, None
        for at in range(bisect_right(times_s, from_s) - 1, len(times_s)):
            left = nodes & self._open[at]
            if later_s is None and at + 1 < len(times_s) and self._open[at + 1] & members & ~left:
                later_s = times_s[at + 1]
            if times_s[at] > from_s + length_s:
                break
            nodes = left
        return nodes, later_s

    def _clashes(self, nodes: int, start_s: float, length_s: float) -> bool:
        first = bisect_right(self._times_s, start_s) - 1
        last = bisect_left(self._times_s, start_s + length_s)
        return any(nodes & ~left for left in self._open[first:last])

    def _when_free(self, shape: Shape, nodes: int) -> tuple[float, Room] | None:
        """Running jobs are taken away in batches, by windows that double from the first one's end.
        So a job may be planned for the end of one that it need not wait for.
        """
        view, placer = self._view, self._view.placer
        count = view.room.shape[1]
        packed = np.frombuffer(nodes.to_bytes(-(-count // 8), "little"), np.uint8)
        usable = np.unpackbits(packed, count=count, bitorder="little")
        if not placer.fits(shape, placer.empty * usable):
            return None
        ends = sorted(
            (expected_end_s(due_s, view.now_s), job)
            for due_s, job, _ in view.dues
            if usable[view.nodes_of(job)].any()
        )
        room, start_s, gone, window_s = view.room.copy(), view.now_s, 0, _FIRST_WINDOW_S
        while not placer.fits(shape, room * usable):
            while ends[gone][0] > ends[0][0] + window_s:
                window_s *= 2
            while gone < len(ends) and ends[gone][0] <= ends[0][0] + window_s:
                start_s, job = ends[gone]
                view.give_back(job, room)
                gone += 1
        return start_s, placer.place_in_rows(shape, room * usable)


def _nodes_of(room: Room) -> int:
    return int.from_bytes(np.packbits(room[0] > 0, bitorder="little").tobytes(), "little")
