"""Keep I/O-heavy jobs from a policy's sight while the filesystem is busy.

Such a job would run slowly, slow the others, and hold its processors all the while. Its demand
is what was declared for it; or else the most that the last few jobs like it were seen to use.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

from wfxform.model.batch import Request
from wfxform.sim.job_queue.observation import Policy, QueueView

HOLD_S = 6 * 3600.0
"""The longest that a job is passed over, so that none starves."""
LIGHT = 0.05
"""A job that needs less than this share of the filesystem is never held."""
_REMEMBERED = 5


def _likeness(job: Request) -> Hashable:
    """Two users' scripts that load and run the same are alike."""
    return job.traits or (job.user, job.app)


class IoAware(Policy):
    backfills = True

    def __init__(self, base: Policy, capacity_mb_per_s: float) -> None:
        self.order, self._base, self._capacity = base.order, base, capacity_mb_per_s
        self._seen: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._learned: dict[Hashable, float] = {}
        self._ended = 0
        self._held_since_s: dict[int, float] = {}

    def demand(self, job: Request) -> float:
        """What is learned is a rate for each processor."""
        if job.io_mb_per_s is not None:
            return job.io_mb_per_s
        return self._learned.get(_likeness(job), 0.0) * job.procs

    def pick(self, view: QueueView) -> Request | None:
        everything, view.choices = view.choices, self._allowed(view)
        try:
            if not view.choices:
                return None
            if view.asks == "backfill" and not self._base.backfills:
                return view.choices[0]
            return self._base.pick(view)
        finally:
            view.choices = everything

    def ranked(self, view: QueueView) -> Sequence[Request]:
        """Several may start at once, so each that fits counts as if it did."""
        self._learn(view)
        load, jobs = self._load(view), []
        for job in self._base.ranked(view):
            if self._may_start(job, load, view.now_s):
                jobs.append(job)
                load += self.demand(job) * view.fits(job)
        return jobs

    def _allowed(self, view: QueueView) -> list[Request]:
        self._learn(view)
        load = self._load(view)
        return [job for job in view.choices if self._may_start(job, load, view.now_s)]

    def _load(self, view: QueueView) -> float:
        return sum([self.demand(run.request) for run in view.running.values()])

    def _may_start(self, job: Request, load: float, now_s: float) -> bool:
        demand, light = self.demand(job), LIGHT * self._capacity
        if demand < light or load < light or load + demand <= self._capacity:
            return True
        return now_s - self._held_since_s.setdefault(job.id, now_s) >= HOLD_S

    def _learn(self, view: QueueView) -> None:
        for run in view.ended[self._ended :]:
            seen = self._seen[kind := _likeness(run.request)]
            seen.append(run.io_mb_per_s / run.request.procs)
            self._learned[kind] = max(seen)
            self._held_since_s.pop(run.request.id, None)
        self._ended = len(view.ended)
