"""The Common Workflow Scheduler's strategies, which it names ORDER-PLACEMENT, as `rank_min-rr`.

A job's rank is the length of the longest chain of jobs after it. `min` and `max` go by the size
of its input.
"""

import random
from functools import partial

from wfxform.scheduling.baselines import RankMinRoundRobin, size_fraction
from wfxform.scheduling.capacity import Capacity
from wfxform.scheduling.jobs import Jobs

ORDERS = {
    "fifo": (0, 0),
    "rank": (1, 0),
    "rank_min": (1, 1),
    "rank_max": (1, -1),
    "min": (0, 1),
    "max": (0, -1),
}
"""Whether a long chain goes first, and then a small input (1) or a large one (-1)."""
PLACEMENTS = ("rr", "fair", "random")
_OTHER_SPELLINGS = {"roundrobin": "rr", "f": "fair", "r": "random"}


class OrderAndPlacement(RankMinRoundRobin):
    """`rotation` lists every machine. It is turned in place, so a later policy can go on."""

    def __init__(
        self,
        order: str,
        placement: str,
        jobs: Jobs,
        chance: random.Random,
        rotation: list[int] | None = None,
    ) -> None:
        super().__init__(jobs, chance)
        (self._by_chain, self._by_size), self._placement = ORDERS[order], placement
        self.hosts.shuffled = rotation or self.hosts.shuffled

    def rank(self, job: int, now_s: float) -> float:
        tie = self._by_size and self._by_size * size_fraction(self.jobs.tasks[job])
        return tie - self._by_chain * self._chain[job] if self._by_chain or self._by_size else now_s

    def machine_for(self, job: int, free: Capacity) -> int | None:
        if self._placement == "rr":
            return super().machine_for(job, free)
        room = self.hosts.with_room(job, free)
        if room and self._placement == "random":
            return self.chance.choice(room)
        return max(room, key=self.hosts.free_share(free), default=None)


def order_and_placement(name: str) -> partial[OrderAndPlacement] | None:
    """The strategy of that name, if there is one. An order alone means round-robin."""
    order, dash, placement = name.lower().partition("-")
    placement = _OTHER_SPELLINGS.get(placement, placement) if dash else "rr"
    if order in ORDERS and placement in PLACEMENTS:
        return partial(OrderAndPlacement, order, placement)
    return None
