"""The dag model: jobs become ready, a policy places them, and they end.

Everything that happens at one instant is applied before any decision, so a policy sees the
children of a task together with the slot that it left. A plain task's whole life is written
out in one loop, because calls would double its cost; split jobs go to `SimulatedEarlyRuns`.
"""

from collections.abc import Generator, Sequence
from heapq import heappop, heappush

from wfxform.model.errors import BadInput
from wfxform.scheduling.policy import Decision, Placement
from wfxform.sim.dag.early import SimulatedEarlyRuns
from wfxform.sim.dag.interference import Interference
from wfxform.sim.dag.splitting import Cut, awaited_by_starts
from wfxform.sim.dag.state import BEGUN, ENDED, READY, DagState
from wfxform.sim.dag.transfers import Fetch

Play = Generator[Decision, Placement | None, DagState]


def play(state: DagState, cuts: Sequence[Cut], fetch: Fetch | None) -> Play:
    jobs, kernel, decision, free = state.jobs, state.kernel, state.decision, state.free
    children, cores, memory_bytes = jobs.children, jobs.cores, jobs.memory_bytes
    machine_of, start_s, end_s = state.machine, state.start_s, state.end_s
    arrived, ended, queued = decision.arrived, decision.ended, state.queued
    machines, tasks_left = len(jobs.machines), len(jobs.order)
    early = SimulatedEarlyRuns(state, cuts)
    engine = _Engine(state, early, cuts)
    parents_left, is_split, deferring = engine.parents_left, engine.is_split, engine.deferring
    is_direct, limited, anywhere_s = engine.is_direct, engine.limited, state.true_anywhere_s()
    interference = Interference(state) if state.cluster.interference else None
    followed, dispatch_s = early.followed, state.cluster.dispatch_s
    now_s, delays_first_jobs = 0.0, state.cluster.delays_first_jobs
    while tasks_left:
        if early.resumable:
            early.resume(early.resumable)
        decision.now_s = now_s
        while queued and free.open:
            placement = yield decision
            arrived.clear()
            ended.clear()
            if placement is None:
                break
            job, machine = placement
            if job not in queued or not 0 <= machine < machines:
                raise _misplaced(job, machine, now_s)
            queued.remove(job)
            if is_split[job] and free.fits(job, machine):
                early.dispatch(job, machine)
            elif free.take(machine, cores[job], memory_bytes[job]):
                begin_s, copy_s = fetch(job, machine) if fetch else (now_s, 0.0)
                if now_s or delays_first_jobs:
                    begin_s += dispatch_s
                machine_of[job], start_s[job] = machine, begin_s
                run_s = anywhere_s[job] if anywhere_s else state.true_s(job, machine)
                if interference:
                    interference.begin(job, machine, begin_s + copy_s, run_s)
                else:
                    kernel.at(begin_s + (copy_s + run_s), ENDED, job)
                if job in followed:
                    early.write(job, begin_s + copy_s, run_s)
            else:
                raise _misplaced(job, machine, now_s)
            if job in deferring:
                engine.note_slot(job)
        if early.behind and not queued:
            early.resume(early.behind)
        if len(kernel.agenda) == early.timers:
            if early.make_way():
                continue
            raise BadInput(
                f"the strategy left the cluster idle at {now_s:g} s with {len(queued)} jobs "
                "ready. It must place one when nothing else is running."
            )
        for now_s, _, kind, job in kernel.advance():
            if kind == ENDED:
                if interference and not is_split[job] and not interference.ends(job):
                    continue
                machine, end_s[job] = machine_of[job], now_s
                free.give(machine, cores[job], memory_bytes[job])
                tasks_left -= 1
                if not is_split[job]:
                    ended.append((job, machine, now_s - start_s[job]))
                if limited and job in limited:
                    engine.admit_next(limited[job])
                for child in children[job]:
                    left = parents_left[child] = parents_left[child] - 1
                    if left:
                        continue
                    if is_direct[child]:
                        queued.add(child)
                        arrived.append(child)
                    else:
                        engine.submit(child)
            elif kind == READY:
                engine.offer(job)
            elif kind == BEGUN:
                engine.count_down(deferring[job])
            else:
                early.handle(kind, job)
    return state


def _misplaced(job: int, machine: int, now_s: float) -> BadInput:
    return BadInput(
        f"the strategy placed job {job} on machine {machine} at {now_s:g} s. "
        "It may place only a ready job, on a machine where it fits."
    )


class _Engine:
    """From a job's last parent ending to its being offered to the policy."""

    def __init__(self, state: DagState, early: SimulatedEarlyRuns, cuts: Sequence[Cut]) -> None:
        jobs = state.jobs
        self.state, self.early, self.own_tasks = state, early, len(jobs.order)
        self.parents_left = list(map(len, jobs.parents))
        self.is_split = [False] * self.own_tasks + [True] * (len(jobs) - self.own_tasks)
        self.deferring: dict[int, list[int]] = {}
        """The starts that wait for each job to begin."""
        for cut in cuts:
            self.is_split[cut.reducer] = True
        for start, awaited in awaited_by_starts(jobs, cuts) if early.defers else ():
            self.deferring.setdefault(awaited, []).append(start)
            self.parents_left[start] += 1
        self.is_direct = [not (is_split or jobs.latency_s) for is_split in self.is_split]
        self.room = dict(state.cluster.most_at_once)
        self.held: dict[str, list[tuple[int, int]]] = {name: [] for name in self.room}
        own = enumerate(jobs.tasks[: self.own_tasks] if self.room else ())
        self.limited = {job: task.name for job, task in own if task.name in self.room}
        for job in self.limited:
            self.is_direct[job] = False
        for job in [job for job, count in enumerate(self.parents_left) if not count]:
            self.submit(job)

    def note_slot(self, job: int) -> None:
        """An engine hears of a job's beginning only when it next looks, after the dispatch."""
        kernel, cluster = self.state.kernel, self.state.cluster
        if unheard_s := cluster.dispatch_s * self._is_delayed(job) + cluster.rest_of_interval_s:
            kernel.at(kernel.now_s + unheard_s, BEGUN, job)
        else:
            self.count_down(self.deferring[job])

    def count_down(self, waiting: Sequence[int]) -> None:
        for job in waiting:
            self.parents_left[job] -= 1
            if not self.parents_left[job]:
                self.submit(job)

    def submit(self, job: int) -> None:
        if (name := self.limited.get(job)) is None:
            self._send(job)
        elif self.room[name]:
            self.room[name] -= 1
            self._send(job)
        else:
            heappush(self.held[name], (-self.state.jobs.priority[job], job))

    def admit_next(self, name: str) -> None:
        if self.held[name]:
            self._send(heappop(self.held[name])[1])
        else:
            self.room[name] += 1

    def _is_delayed(self, job: int) -> bool:
        state = self.state
        is_first = not (state.kernel.now_s or state.cluster.delays_first_jobs or self.is_split[job])
        return not is_first and self.early.pays_delays(job)

    def _send(self, job: int) -> None:
        kernel, cluster = self.state.kernel, self.state.cluster
        if cluster.latency_s and self._is_delayed(job):
            kernel.at(kernel.now_s + cluster.latency_s, READY, job)
        else:
            self.offer(job)

    def offer(self, job: int) -> None:
        if self.is_split[job]:
            self.early.ready(job)
        else:
            self.state.queue(job)
