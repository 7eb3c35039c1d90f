"""A global master: its queue, and its stale view of every cluster.

A set of workers is an int with a bit for each, so a local master's report of its whole state is
one immutable value, and costs nothing to send.
"""

import random
from collections import deque
from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush

from wfxform.sim.federated.records import Federation

Request = tuple[int, list[tuple[int, int]]]
"""A cluster, and for each task the bit of the worker that it should have there."""


class GlobalMaster:
    def __init__(self, number: int, federation: Federation, sorts: bool, seed: int) -> None:
        """One that `sorts` is FedSort's: it takes tasks by number, and batches its requests."""
        self.number, self._batches = number, sorts
        self._sizes = sizes = federation.cluster_sizes
        self.own = [
            _partition(size, (number + cluster) % federation.global_masters, federation)
            for cluster, size in enumerate(sizes)
        ]
        self._view = [(1 << size) - 1 for size in sizes]
        self._asked = [0] * len(sizes)
        self._with_own = sum(1 << cluster for cluster, own in enumerate(self.own) if own)
        self.with_any = (1 << len(sizes)) - 1
        """The clusters in which it believes a worker to be free."""
        self._next = number % len(sizes)
        self._chance = random.Random(f"{seed}/{number}").random
        self.queue: list[int] | deque[int]
        self.push: Callable[[int], None]
        self.push_back: Callable[[int], None]
        """For a task that was refused, which keeps its turn."""
        if sorts:
            heap = self.queue = list[int]()
            self.push = self.push_back = partial(heappush, heap)
            self._pop: Callable[[], int] = partial(heappop, heap)
        else:
            line = self.queue = deque[int]()
            self.push, self.push_back, self._pop = line.append, line.appendleft, line.popleft

    def hear(self, cluster: int, free: int, seen: int) -> None:
        """Take a cluster's state, less the workers that were asked for since it was sent.

        Both ends keep the exclusive or of all workers asked for; they differ by those on the way.
        """
        if on_the_way := self._asked[cluster] ^ seen:
            free &= ~on_the_way
        self._view[cluster], bit = free, 1 << cluster
        self.with_any = self.with_any | bit if free else self.with_any & ~bit
        self._with_own = self._with_own | bit if free & self.own[cluster] else self._with_own & ~bit

    def request(self) -> Request:
        """Needs a task and `with_any`. Clusters take turns, and its own partitions come first."""
        internal = self._with_own
        clusters = internal or self.with_any
        later = clusters >> self._next << self._next or clusters
        cluster_bit = later & -later
        cluster = cluster_bit.bit_length() - 1
        self._next = cluster + 1
        view = before = self._view[cluster]
        usable = view & self.own[cluster] if internal else view
        # Borrowers begin at a random worker, or they would all collide on the same one.
        skipped = 0 if internal else int(self._chance() * self._sizes[cluster])
        placements = []
        while True:
            rest = (usable >> skipped << skipped or usable) if skipped else usable
            worker = rest & -rest
            usable ^= worker
            view ^= worker
            placements.append((self._pop(), worker))
            if not (usable and self._batches and self.queue):
                break
        self._view[cluster] = view
        self._asked[cluster] ^= before ^ view
        if not usable:
            self._with_own &= ~cluster_bit
            if not view:
                self.with_any ^= cluster_bit
        return cluster, placements


def _partition(size: int, part: int, federation: Federation) -> int:
    first, last = (size * edge // federation.global_masters for edge in (part, part + 1))
    return (1 << last) - (1 << first)
