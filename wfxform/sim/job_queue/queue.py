"""The waiting jobs, in a fixed order, and indexed by width and estimate.

Most events let nothing be backfilled. The index says so without a look at each job. Most jobs
come to an empty queue and start at once, so a job is indexed only when a second joins it.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable
from operator import itemgetter

from wfxform.model.batch import Request

Order = Callable[[Request], float]
_Rank = tuple[float, int]
_ESTIMATE, _RANK, _JOB = itemgetter(0), itemgetter(1), itemgetter(2)


class WaitingJobs:
    __slots__ = ("_added", "_by_width", "_order", "_rank_of", "_ranks", "jobs", "widths")

    def __init__(self, order: Order | None) -> None:
        self.jobs: list[Request] = []
        """By `order`, and then by arrival."""
        self.widths: list[int] = []
        """Those of the jobs, ascending."""
        self._order = order
        self._added = 0
        self._ranks: list[_Rank] = []
        self._rank_of: dict[int, _Rank] = {}
        self._by_width: dict[int, list[tuple[float, _Rank, Request]]] = {}

    def add(self, job: Request) -> None:
        if not self.jobs:
            self.jobs.append(job)
            self.widths.append(job.procs)
            return
        if not self._ranks:
            self.widths.clear()
            self._index(self.jobs.pop())
        self._index(job)

    def _index(self, job: Request) -> None:
        self._added += 1
        rank = self._rank_of[job.id] = (self._order(job) if self._order else 0.0), self._added
        place = bisect_left(self._ranks, rank) if self._order else len(self.jobs)
        self._ranks.insert(place, rank)
        self.jobs.insert(place, job)
        if alike := self._by_width.get(job.procs):
            insort(alike, (job.estimate_s, rank, job))
        else:
            self._by_width[job.procs] = [(job.estimate_s, rank, job)]
            insort(self.widths, job.procs)

    def remove(self, job: Request) -> None:
        if not self._ranks:
            self.jobs.remove(job)
            self.widths.clear()
            return
        rank = self._rank_of.pop(job.id)
        place = 0 if self.jobs[0] is job else bisect_left(self._ranks, rank)
        del self._ranks[place], self.jobs[place]
        alike = self._by_width[job.procs]
        if len(alike) == 1:
            del self._by_width[job.procs]
            self.widths.remove(job.procs)
        else:
            del alike[bisect_left(alike, (job.estimate_s, rank))]

    def within(self, free: int, gap_s: float, spare: int) -> list[Request]:
        """In order, those that fit in `free`, and either end in `gap_s` or fit in `spare`."""
        if not self._ranks:
            return [
                j
                for j in self.jobs
                if j.procs <= (free if j.estimate_s <= gap_s else min(free, spare))
            ]
        found: list[tuple[float, _Rank, Request]] = []
        for width in self.widths:
            if width > free:
                break
            alike = self._by_width[width]
            if width <= spare:
                found += alike
            elif alike[0][0] <= gap_s:
                found += alike[: bisect_right(alike, gap_s, key=_ESTIMATE)]
        if not found:
            return []
        found.sort(key=_RANK)
        return list(map(_JOB, found))
