"""A workflow among other people's jobs, where each of its own jobs has to queue.

A job joins the queue when its parents have ended. An early run holds its processors while it
is blocked, and steps aside when it has waited too long. A finish that begins while its start is
still in the queue takes the start out, and runs the tool itself.
"""

from collections.abc import Sequence
from math import inf

from msgspec import Struct

from wfxform.model.batch import LoggedJob, Request, Site
from wfxform.model.cluster import Cluster
from wfxform.scheduling.jobs import Jobs
from wfxform.sim.dag.splitting import Cut, Part, awaited_by_starts
from wfxform.sim.job_queue.queue import Order
from wfxform.sim.job_queue.state import ARRIVE, END, QueueState

_USER = "the workflow's user"
_LEAST_LIMIT_S = 300.0


class _Early(Struct):
    cut: Cut
    clock_s: float | None = None
    """When it had done `share` of its work. None until it begins."""
    share: float = 0.0
    passed: int = 0
    complete: bool = False
    gone: bool = False


class WorkflowJobs(QueueState):
    """The workflow's job `n` has the id `~n`. The run is over when its own tasks are."""

    def __init__(
        self,
        background: Sequence[LoggedJob],
        site: Site,
        order: Order | None,
        jobs: Jobs,
        cuts: Sequence[Cut],
        cluster: Cluster,
        submit_s: float,
        partition: str = "",
    ) -> None:
        super().__init__(background, site, order)
        self.adopted = 0
        self._partition, self._widest = partition, site.procs_of(partition)
        self._jobs, self._overheads = jobs, cluster.overheads
        self._defers = cluster.early_slot == "deferred"
        self._early = {
            job: early
            for early in map(_Early, cuts)
            for job in (early.cut.start, early.cut.reducer, *(s.release for s in early.cut.stops))
        }
        self._own = self.left = len(jobs.order)
        self._unmet = [len(parents) for parents in jobs.parents]
        self._deferring: dict[int, list[int]] = {}
        for start, awaited in awaited_by_starts(jobs, cuts) if self._defers else ():
            self._deferring.setdefault(awaited, []).append(start)
            self._unmet[start] += 1
        self._followers: dict[int, list[tuple[Part, _Early]]] = {}
        for cut in cuts:
            for part in (stop.part for stop in cut.stops if stop.part):
                self._followers.setdefault(part.producer, []).append((part, self._early[cut.start]))
        self._written_s: dict[Part | None, float] = {}
        self._submitted: dict[int, LoggedJob] = {}
        self._ends_s: dict[int, float] = {}
        self._released_s: dict[int, float] = {}
        self._offer([job for job, unmet in enumerate(self._unmet) if not unmet], submit_s)

    def submit(self, job: LoggedJob) -> None:
        early = self._early.get(~job.request.id)
        if not (early and early.gone and ~job.request.id == early.cut.start):
            super().submit(job)

    def begin(self, job: LoggedJob) -> None:
        number, now_s = ~job.request.id, self.view.now_s
        if number < 0:
            return super().begin(job)
        role = self._jobs.tasks[number].role
        if role == "start" and self._early[number].gone:
            self._end_at(number, now_s)
        elif role == "start":
            self._early[number].clock_s = now_s + self._overheads.start_s
            self._work(self._early[number])
        elif role == "finish":
            self._attend(self._early[number])
        else:
            self._end_at(number, now_s + job.runtime_s)
            self._write(number, now_s, job.runtime_s)
        self._meet(self._deferring.get(number, ()))

    def end(self, job: LoggedJob) -> bool:
        number, now_s = ~job.request.id, self.view.now_s
        if number >= 0 and self._ends_s.get(number) != now_s:
            return False
        if self.queued.pop(job.request.id, None):
            self.view.waiting.remove(job.request)
        else:
            self.view.vacate(job.request)
        if number < 0:
            return True
        del self._ends_s[number]
        self.left -= number < self._own
        role = self._jobs.tasks[number].role
        if role == "release":
            self._release(number)
        elif role == "start" and not (early := self._early[number]).gone:
            early.gone = True
            if early.cut.reducer in self._released_s:
                self._commit(early)
        self._meet(self._jobs.children[number])
        return True

    def _meet(self, waiting: Sequence[int]) -> None:
        for job in waiting:
            self._unmet[job] -= 1
        self._offer([job for job in waiting if not self._unmet[job]], self.view.now_s)

    def _offer(self, ready: Sequence[int], time_s: float) -> None:
        jobs, time_s = self._jobs, time_s + self._jobs.latency_s
        for number in sorted(ready, key=lambda job: -jobs.priority[job]):
            if self._defers and jobs.tasks[number].role == "release":
                self._release(number)
                continue
            runtime_s = self._runtime_s(number)
            procs = min(max(1, jobs.cores[number]), self._widest)
            limit_s = max(_LEAST_LIMIT_S, 2 * runtime_s)
            request = Request(~number, time_s, procs, limit_s, _USER, self._partition)
            self._submitted[number] = LoggedJob(request, runtime_s)
            self.kernel.at(time_s, ARRIVE, self._submitted[number])

    def _runtime_s(self, number: int) -> float:
        return self._jobs.runtime_s[number] + self._jobs.read_s[number]

    def _end_at(self, number: int, time_s: float) -> None:
        """Replaces any end that was set before."""
        self._ends_s[number] = time_s
        if time_s < inf:
            self.kernel.at(time_s, END, self._submitted[number])

    def _release(self, release: int) -> None:
        self._released_s[release] = self.view.now_s
        if release in self._early:
            self._work(self._early[release])

    def _write(
        self, job: int, begin_s: float, whole_s: float, since: float = 0.0, until: float = 1.0
    ) -> None:
        """From `begin_s` on, the job does its work from one share to another."""
        due = [pair for pair in self._followers.get(job, ()) if since <= pair[0].share < until]
        for part, reader in due:
            self._written_s.setdefault(part, begin_s + (part.share - since) * whole_s)
            self._work(reader)

    def _work(self, early: _Early) -> None:
        """Up to the first input that is not released; a finish releases them all."""
        if early.clock_s is None or early.complete or early.gone:
            return
        cut, overheads, released_s = early.cut, self._overheads, self._released_s
        work_s = self._runtime_s(cut.reducer) * overheads.gate_slowdown + cut.gate_s
        while early.passed < len(cut.stops):
            stop = cut.stops[early.passed]
            reached_s = early.clock_s + (stop.share - early.share) * work_s
            self._write(cut.reducer, early.clock_s, work_s, early.share, stop.share)
            ready_s = min(released_s.get(stop.release, inf), released_s.get(cut.reducer, inf))
            ready_s = min(ready_s, self._written_s.get(stop.part, inf))
            if ready_s == inf:
                return self._end_at(cut.start, reached_s + overheads.wait_limit_s)
            early.clock_s, early.share = max(reached_s, ready_s), stop.share
            early.passed += 1
        early.complete = True
        self._write(cut.reducer, early.clock_s, work_s, early.share)
        self._end_at(cut.start, early.clock_s + (1 - early.share) * work_s)

    def _attend(self, early: _Early) -> None:
        self._release(early.cut.reducer)
        if early.clock_s is None:
            early.gone = True
            if ~early.cut.start in self.queued:  # By an event, since a pass may be under way.
                self._end_at(early.cut.start, self.view.now_s)
        if early.gone:
            self._commit(early)

    def _commit(self, early: _Early) -> None:
        self.adopted += early.complete
        reducer = early.cut.reducer
        commit_s = self._overheads.commit_s(self._jobs.tasks[reducer].is_in_container)
        rest_s = early.cut.stdout_s if early.complete else self._runtime_s(reducer)
        self._end_at(reducer, self.view.now_s + commit_s + rest_s)
