"""What a policy sees when it is asked, and what it may answer.

    asks        choices                              answer
    pick        the whole queue                      a job; or None, to wait for the next event
    backfill    those that delay no reservation      one of them; or None, to backfill no more
    order       the whole queue (if `Rules.plans`)   the jobs that may start, best first

There is one `QueueView` for a whole run, changed in place, so a policy only reads it and copies
what it wants to keep.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from typing import Literal

from wfxform.model.batch import Request, Site, StartedJob
from wfxform.sim.job_queue.queue import Order, WaitingJobs

REJECTION_S = 600.0
"""A policy that picks nothing is asked again at the next event, or after this long."""

Answer = Request | Sequence[Request] | None


def shadow(dues: Iterable[tuple[float, int, int]], start_s: float, spare: int) -> tuple[float, int]:
    """The first time from `start_s` on at which `spare` is no longer negative, and its value."""
    for due_s, _, procs in dues:
        if due_s > start_s:
            if spare >= 0:
                break
            start_s = due_s
        spare += procs
    return start_s, spare


class QueueView:
    __slots__ = (
        "asks",
        "choices",
        "dues",
        "ended",
        "free",
        "now_s",
        "queue",
        "reserved",
        "reserved_s",
        "running",
        "site",
        "waiting",
    )

    def __init__(self, site: Site, order: Order | None) -> None:
        self.site = site
        self.now_s = 0.0
        self.free = site.procs
        self.waiting = WaitingJobs(order)
        self.queue = self.waiting.jobs
        self.running: dict[int, StartedJob] = {}
        self.dues: list[tuple[float, int, int]] = []
        """Estimated end, id and processors of the running jobs, ascending."""
        self.ended: list[StartedJob] = []
        self.asks: Literal["pick", "backfill", "order"] = "pick"
        self.choices = self.queue
        self.reserved: Request | None = None
        """The last pick that had to wait, until it starts or another is picked to."""
        self.reserved_s = 0.0

    def fits(self, job: Request) -> bool:
        return job.procs <= self.free

    def reservation(self, job: Request) -> tuple[float, int]:
        """When the job can start if estimates hold, and the processors that it leaves spare."""
        return shadow(self.dues, self.now_s, self.free - job.procs)

    def backfillable(self, job: Request, start_s: float, spare: int) -> list[Request]:
        """The queued jobs that can start now, and leave `job` its reservation."""
        return self.waiting.within(self.free, start_s - self.now_s, spare)

    def still_backfillable(
        self, others: list[Request], start_s: float, spare: int
    ) -> list[Request]:
        """Those of `backfillable`'s answer that remain so after a start."""
        free, gap_s = self.free, start_s - self.now_s
        return [
            job
            for job in others
            if job.procs <= free and (job.estimate_s <= gap_s or job.procs <= spare)
        ]

    def spans_nodes(self, job: Request) -> bool:
        """Of a running job."""
        return job.procs > 1

    def occupy(self, run: StartedJob) -> None:
        job = run.request
        self.waiting.remove(job)
        self.free -= job.procs
        self.running[job.id] = run
        insort(self.dues, (run.start_s + job.estimate_s, job.id, job.procs))

    def vacate(self, job: Request) -> StartedJob:
        run = self.running.pop(job.id)
        self.free += job.procs
        del self.dues[bisect_left(self.dues, (run.start_s + job.estimate_s, job.id))]
        run.end_s = self.now_s
        self.ended.append(run)
        return run


class Policy:
    """First come, first served; subclasses override what they decide otherwise.

    One serves one run, so it may remember what it has seen.
    """

    order: Order | None = None
    """A priority that never changes, lowest first. The model keeps the queue in this order."""
    backfills = False
    """Whether it is asked what to backfill. If not, that goes in the queue's order."""

    def pick(self, view: QueueView) -> Request | None:
        """One of `view.choices`."""
        return view.choices[0]

    def ranked(self, view: QueueView) -> Sequence[Request]:
        return view.choices

    def __call__(self, view: QueueView) -> Answer:
        return self.ranked(view) if view.asks == "order" else self.pick(view)
