"""The side of the model that knows true runtimes: jobs arrive, start and end here."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from math import inf, sqrt

from wfxform.model.batch import LoggedJob, Patience, Request, Site, StartedJob
from wfxform.sim.job_queue.nodes import NodeView
from wfxform.sim.job_queue.observation import REJECTION_S, QueueView
from wfxform.sim.job_queue.queue import Order
from wfxform.sim.kernel import Kernel

ARRIVE, END, WAKE = range(3)
_DAY_S = 86_400.0
_MOST_WAKES = 100_000


class QueueState:
    def __init__(self, jobs: Sequence[LoggedJob], site: Site, order: Order | None) -> None:
        self.view = (NodeView if site.node_types else QueueView)(site, order)
        self.kernel: Kernel[LoggedJob | None] = Kernel()
        self.runs: list[StartedJob] = []
        self.promised_s: dict[int, float] = {}
        self.queued: dict[int, LoggedJob] = {}
        self.left = len(jobs)
        """The jobs that have not ended."""
        self._coming = iter(jobs)
        self._wake_s = -1.0
        self._wakes = 0
        self.patience_s: Patience = inf
        self.deadlines: list[tuple[float, int]] = []
        """When each queued job becomes overdue, the soonest first."""
        self._deadline_s: dict[int, float] = {}
        self._queued_work_s = 0.0

    def overdue(self) -> Iterator[Request]:
        for deadline_s, job in self.deadlines:
            if deadline_s > self.view.now_s:
                return
            yield self.queued[job].request

    def _set_deadline(self, job: Request) -> None:
        """It is fixed on arrival, so that no later load can move it."""
        view, patience_s = self.view, self.patience_s
        self._queued_work_s += job.procs * job.estimate_s
        if patience_s == "backlog":
            running_s = sum([n * max(due_s - view.now_s, 0) for due_s, _, n in view.dues])
            patience_s = sqrt(_DAY_S * max(self._queued_work_s + running_s, 0) / view.site.procs)
        deadline_s = self._deadline_s[job.id] = job.submit_s + patience_s
        insort(self.deadlines, (deadline_s, job.id))

    def expect(self, everything: bool = False) -> None:
        """Put the next arrival on the agenda; or all, which sets them before any end."""
        for job in self._coming:
            self.kernel.at(job.request.submit_s, ARRIVE, job)
            if not everything:
                return

    def advance(self, singly: bool = False) -> None:
        """Take events, an instant's at a time or singly, until there is a job in the queue."""
        kernel, view, wake_s = self.kernel, self.view, self._wake_s
        happened = False
        while self.left and not (happened and view.queue):
            for time_s, _, kind, job in kernel.advance():
                view.now_s = time_s
                if job is None:
                    happened = happened or time_s == wake_s
                elif kind == ARRIVE:
                    self.submit(job)
                    if following := next(self._coming, None):
                        kernel.at(following.request.submit_s, ARRIVE, following)
                    happened = True
                elif self.end(job):
                    happened = True
                if singly and happened:
                    break
        if view.now_s != wake_s:
            self._wakes = 0
        self._wake_s = -1.0

    def wake(self, time_s: float) -> None:
        """Make an event of this time, unless another comes first."""
        self._wake_s = time_s
        self.kernel.at(time_s, WAKE, None)

    def reject(self) -> None:
        if (wakes := self._wakes + 1) > _MOST_WAKES:
            raise RuntimeError("the policy goes on picking no job")
        self._wakes = wakes
        self.wake(self.view.now_s + REJECTION_S)

    def submit(self, job: LoggedJob) -> None:
        self.queued[job.request.id] = job
        self.view.waiting.add(job.request)
        if self.patience_s != inf:
            self._set_deadline(job.request)

    def start(self, request: Request, backfilled: bool = False) -> None:
        view = self.view
        run = StartedJob(request, view.now_s, backfilled, self.promised_s.pop(request.id, None))
        view.occupy(run)
        if (deadline_s := self._deadline_s.pop(request.id, None)) is not None:
            del self.deadlines[bisect_left(self.deadlines, (deadline_s, request.id))]
            self._queued_work_s -= request.procs * request.estimate_s
        self.runs.append(run)
        if view.reserved is request:
            view.reserved = None
        self.begin(self.queued.pop(request.id))

    def begin(self, job: LoggedJob) -> None:
        self.kernel.at(self.view.now_s + job.runtime_s, END, job)

    def end(self, job: LoggedJob) -> bool:
        """Whether the event changed what a policy sees."""
        self.view.vacate(job.request).io_mb_per_s = job.io_mb_per_s
        self.left -= 1
        return True
