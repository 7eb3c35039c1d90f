"""The model's schedule for a fixed order on one pool of processors, by a shorter way.

With nothing to ask a policy, no view need be kept, and most jobs never see the queue. All the
jobs are ranked at the outset, so one that waits is only a number. The queue is indexed like a
`Queue`, but in line, which is quicker. A property test holds this to
`model.play`, run for run.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf
from operator import itemgetter

from wfxform.model.batch import LoggedJob, StartedJob
from wfxform.sim.job_queue.queue import Order

_DUE = itemgetter(1)


def _ranked(
    jobs: Sequence[LoggedJob], order: Order | None
) -> tuple[Sequence[LoggedJob], Sequence[int]]:
    """The jobs by `order` and then by arrival, and the place of each among them."""
    places = range(len(jobs))
    if not order:
        return jobs, places
    best_first = sorted(places, key=[order(job.request) for job in jobs].__getitem__)
    return [jobs[at] for at in best_first], sorted(places, key=best_first.__getitem__)


def schedule_directly(
    jobs: Sequence[LoggedJob], free: int, order: Order | None, easy: bool
) -> list[StartedJob]:
    ranked, ranks = _ranked(jobs, order)
    runs, queue, widths = list[StartedJob](), list[int](), list[int]()
    by_width = defaultdict[int, list[tuple[float, int]]](list)
    """The estimates and ranks of the queued jobs, ascending."""
    promised_s: list[float | None] = [None] * len(jobs)
    ends = [(inf, inf, 0)]
    """A heap of the running jobs: true end, estimated end, and processors."""

    def start(rank: int, now_s: float, backfilled: bool) -> None:
        job = ranked[rank]
        asked, end_s = job.request, now_s + job.runtime_s
        alike = by_width[asked.procs]
        del alike[0 if alike[0][1] == rank else bisect_left(alike, (asked.estimate_s, rank))]
        if not alike:
            widths.remove(asked.procs)
        runs.append(StartedJob(asked, now_s, backfilled, promised_s[rank], end_s, job.io_mb_per_s))
        heappush(ends, (end_s, now_s + asked.estimate_s, asked.procs))

    def dispatch(now_s: float, free: int) -> int:
        while (spare := free - ranked[queue[0]].request.procs) >= 0:
            free = spare
            start(queue.pop(0), now_s, False)
            if not queue or widths[0] > free:
                return free
        if not easy:
            return free
        start_s = now_s
        for _, due_s, procs in sorted(ends, key=_DUE):
            if due_s > start_s:
                if spare >= 0:
                    break
                start_s = due_s
            spare += procs
        if promised_s[queue[0]] is None:
            promised_s[queue[0]] = start_s
        gap_s, others = start_s - now_s, []
        for width in widths:
            if width > free:
                break
            for estimate_s, rank in by_width[width]:
                if estimate_s > gap_s and width > spare:
                    break
                others.append(rank)
        others.sort()
        for rank in others:
            asked = ranked[rank].request
            if asked.procs <= free and (asked.estimate_s <= gap_s or asked.procs <= spare):
                del queue[bisect_left(queue, rank)]
                start(rank, now_s, True)
                if asked.estimate_s > gap_s:
                    spare -= asked.procs
                if (free := free - asked.procs) < widths[0]:
                    break
        return free

    nexts_s = [*[job.request.submit_s for job in jobs], inf][1:]
    for job, rank, next_s in zip(jobs, ranks, nexts_s, strict=True):
        asked = job.request
        now_s, procs = asked.submit_s, asked.procs
        if not queue and procs <= free and (next_s > now_s or not order):
            free -= procs
            end_s = now_s + job.runtime_s
            runs.append(StartedJob(asked, now_s, False, None, end_s, job.io_mb_per_s))
            heappush(ends, (end_s, now_s + asked.estimate_s, procs))
        else:
            insort(queue, rank)
            if not (alike := by_width[procs]):
                insort(widths, procs)
            insort(alike, (asked.estimate_s, rank))
            if next_s > now_s and widths[0] <= free:
                free = dispatch(now_s, free)
        while ends[0][0] <= next_s and now_s < next_s and len(ends) > 1:
            end_s, _, procs = heappop(ends)
            free += procs
            if queue and widths[0] <= free and end_s < next_s and end_s < ends[0][0]:
                free = dispatch(end_s, free)
    return runs
