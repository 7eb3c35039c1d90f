"""A cluster of unequal nodes, where a job needs its processors, memory and GPUs side by side.

A job is cut into equal parts: one for each GPU, or else one for each processor. A node takes as
many parts as its scarcest resource allows. So a job that fits goes on fitting as others end,
which is what makes a reservation hold.
"""

from bisect import bisect_right
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from wfxform.model.batch import Request, Site, StartedJob
from wfxform.sim.job_queue.observation import QueueView
from wfxform.sim.job_queue.queue import Order

Room = NDArray[np.int64]
"""Processors, MiB of memory and GPUs, as three rows with a column for each node."""
Shape = tuple[int, int, int, int, str]
_UNLIMITED_MIB = 1 << 34


def shape_of(job: Request) -> Shape:
    """All that decides where it fits."""
    return job.procs, min(job.memory_bytes >> 20, _UNLIMITED_MIB), job.gpus, job.nodes, job.queue


class Placer:
    def __init__(self, site: Site) -> None:
        kinds = site.node_types
        counts = [kind.count for kind in kinds]
        rows = [
            (k.procs, _UNLIMITED_MIB if k.memory_bytes is None else k.memory_bytes >> 20, k.gpus)
            for k in kinds
        ]
        self.empty: Room = np.repeat(np.array(rows, np.int64).T, counts, axis=1)
        grains = [
            {"processor": 1, "socket": max(1, k.procs // k.sockets), "node": k.procs}[site.grain]
            for k in kinds
        ]
        self._grain = np.repeat(grains, counts)
        self.members = {
            name: np.repeat([name in kind.partitions for kind in kinds], counts)
            for name in {name for kind in kinds for name in kind.partitions}
        }
        self.ever_fits = cache(lambda shape: self.fits(shape, self.empty))

    def fits(self, shape: Shape, room: Room) -> bool:
        parts, most = self._parts(shape, room), shape[3]
        if 0 < most < len(parts):
            parts = parts.max(keepdims=True) if most == 1 else np.partition(parts, -most)[-most:]
        return bool(parts.sum() >= (shape[2] or shape[0]))

    def place(self, shape: Shape, room: Room) -> Room:
        """What a job that fits takes: the fullest node that holds it, or else the emptiest ones.
        Nodes without GPUs come first.
        """
        procs, _, gpus, most, _ = shape
        needed, parts = gpus or procs, self._parts(shape, room)
        has_gpus = self.empty[2] > 0
        if (whole := np.flatnonzero(parts >= needed)).size:
            order = whole[np.lexsort((room[0, whole], has_gpus[whole]))]
        else:
            order = np.lexsort((-parts, has_gpus))
            if most and parts[order[:most]].sum() < needed:
                order = np.argsort(-parts, kind="stable")
        return self._take(shape, room, parts, order)

    def place_in_rows(self, shape: Shape, room: Room) -> Room:
        """As Slurm does, from rows of neighbouring nodes: the smallest row that holds the rest of
        the job, or else the largest. Within a row, the fullest node that holds it, or else the
        first ones.
        """
        procs, _, gpus, most, _ = shape
        rest, parts = gpus or procs, self._parts(shape, room)
        usable = np.flatnonzero(parts >= (rest if most == 1 else 1))
        rows = np.split(usable, np.flatnonzero(np.diff(usable) > 1) + 1)
        sizes = np.array([parts[row].sum() for row in rows])
        order: list[int] = []
        while rest > 0:
            enough = np.flatnonzero(sizes >= rest)
            best = enough[sizes[enough].argmin()] if enough.size else sizes.argmax()
            row = rows[best]
            if (whole := row[parts[row] >= rest]).size:
                row = whole[[parts[whole].argmin()]]
            order += row[: np.searchsorted(parts[row].cumsum(), rest) + 1].tolist()
            rest, sizes[best] = rest - sizes[best], 0
        if 0 < most < len(order):
            return self.place(shape, room)
        return self._take(shape, room, parts, np.array(order))

    def _take(self, shape: Shape, room: Room, parts: Room, order: NDArray[np.intp]) -> Room:
        procs, memory_mib, gpus, _, _ = shape
        needed, taken = gpus or procs, np.zeros_like(parts)
        taken[order] = np.diff(np.minimum(parts[order].cumsum(), needed), prepend=0)
        grains = -(-taken * procs // (needed * self._grain))
        cores = np.minimum(grains * self._grain, room[0])
        return np.array([cores, -(-taken * memory_mib // needed), taken * bool(gpus)])

    def _parts(self, shape: Shape, room: Room) -> NDArray[np.int64]:
        procs, memory_mib, gpus, _, partition = shape
        parts: NDArray[np.int64] = np.minimum(room[2], room[0] * gpus // procs) if gpus else room[0]
        if memory_mib:
            parts = np.minimum(parts, room[1] * (gpus or procs) // memory_mib)
        members = self.members.get(partition)
        return parts if members is None else parts * members


class NodeView(QueueView):
    """`free` is only an upper limit here: it counts what jobs asked for, not what they took."""

    __slots__ = ("_fitting", "_held", "pinned", "placer", "room")

    def __init__(self, site: Site, order: Order | None) -> None:
        super().__init__(site, order)
        self.placer = Placer(site)
        self.room = self.placer.empty.copy()
        self._held: dict[int, tuple[NDArray[np.intp], Room]] = {}
        """Each running job's nodes, and only their columns."""
        self.pinned: Room | None = None
        """Where the next job to start was planned to go."""
        self._fitting: dict[Shape, bool] = {}

    def fits(self, job: Request) -> bool:
        if job.procs > self.free:
            return False
        if (shape := shape_of(job)) not in self._fitting:
            self._fitting[shape] = self.placer.fits(shape, self.room)
        return self._fitting[shape]

    def reservation(self, job: Request) -> tuple[float, int]:
        room, shape = self.room.copy(), shape_of(job)
        spare, start_s = self.free - job.procs, self.now_s
        for due_s, ending in groupby(self.dues, itemgetter(0)):
            if due_s > start_s:
                if spare >= 0 and self.placer.fits(shape, room):
                    break
                start_s = due_s
            for _, other, procs in ending:
                self.give_back(other, room)
                spare += procs
        return start_s, spare

    def backfillable(self, job: Request, start_s: float, spare: int) -> list[Request]:
        return self._harmless(super().backfillable(job, start_s, spare), job, start_s)

    def still_backfillable(
        self, others: list[Request], start_s: float, spare: int
    ) -> list[Request]:
        assert self.reserved
        others = super().still_backfillable(others, start_s, spare)
        return self._harmless(others, self.reserved, start_s)

    def _harmless(self, others: list[Request], reserved: Request, start_s: float) -> list[Request]:
        placer, gap_s = self.placer, start_s - self.now_s
        if not (others := [job for job in others if self.fits(job)]):
            return others
        then = self.room.copy()
        for _, ending, _ in self.dues[: bisect_right(self.dues, start_s, key=itemgetter(0))]:
            self.give_back(ending, then)

        @cache
        def leaves_room(shape: Shape) -> bool:
            return placer.fits(shape_of(reserved), then - placer.place(shape, self.room))

        return [job for job in others if job.estimate_s <= gap_s or leaves_room(shape_of(job))]

    def spans_nodes(self, job: Request) -> bool:
        return len(self._held[job.id][0]) > 1

    def nodes_of(self, job: int) -> NDArray[np.intp]:
        return self._held[job][0]

    def give_back(self, job: int, room: Room) -> Room:
        """Add to `room` what the running job of this id holds."""
        nodes, taken = self._held[job]
        room[:, nodes] += taken
        return room

    def occupy(self, run: StartedJob) -> None:
        taken, self.pinned = self.pinned, None
        if taken is None:
            taken = self.placer.place(shape_of(run.request), self.room)
        nodes = np.flatnonzero(taken[0])
        self._held[run.request.id] = nodes, taken[:, nodes]
        self.room = self.room - taken
        self._fitting.clear()
        super().occupy(run)

    def vacate(self, job: Request) -> StartedJob:
        self.room = self.give_back(job.id, self.room.copy())
        del self._held[job.id]
        self._fitting.clear()
        return super().vacate(job)
