"""Play starts, releases and finishes as the wrapper and the engines do.

unborn --> working --> done         The finish adopts a run that is done, waits for a live
  |         ^   |                   one, and otherwise runs the tool plainly.
  |   resumable |
  |         ^   v                   `resumable` has its input, and wants its lent slot back.
  |        blocked
  +-----------+------> gone

A stream is read part by part, and a part is needed as soon as the one before it is done. So a
reader works up to one part ahead of what a real one could, but its last batch needs the release.
"""

import math
from collections import Counter, deque
from collections.abc import Sequence
from enum import Enum, auto

from wfxform.sim.dag.splitting import Cut, Part
from wfxform.sim.dag.state import (
    EARLY_DISPATCHED,
    EARLY_JOB_ENDED,
    EARLY_PART_WRITTEN,
    EARLY_STOP,
    EARLY_TIMEOUT,
    ENDED,
    NOWHERE,
    DagState,
)


class EarlyPhase(Enum):
    UNBORN = auto()
    WORKING = auto()
    BLOCKED = auto()
    RESUMABLE = auto()
    DONE = auto()
    GONE = auto()


LIVE = (EarlyPhase.WORKING, EarlyPhase.BLOCKED, EarlyPhase.RESUMABLE)


class _EarlyState:
    def __init__(self, cut: Cut) -> None:
        self.start, self.reducer, self.stops = cut.start, cut.reducer, cut.stops
        self.gate_s, self.stdout_s = cut.gate_s, cut.stdout_s
        self.phase = EarlyPhase.UNBORN
        self.machine = NOWHERE
        self.share_done = 0.0
        self.next_stop = 0
        self.blocked_since_s = 0.0
        self.deadline_s = math.inf
        self.finish_attends = False
        self.commit_from_s = 0.0


class SimulatedEarlyRuns:
    """The model hands over every job whose role is not plain."""

    def __init__(self, state: DagState, cuts: Sequence[Cut]) -> None:
        self.state, self.kernel, self.jobs = state, state.kernel, state.jobs
        self.overheads = state.cluster.overheads
        self.lends = state.cluster.early_slot == "lent"
        self.defers = state.cluster.early_slot == "deferred"
        runs = [_EarlyState(cut) for cut in cuts]
        self.run_of = {job: run for run in runs for job in (run.start, run.reducer)}
        self.run_of |= {stop.release: run for run in runs for stop in run.stops}
        self.released: set[int] = set()
        self.live: dict[int, _EarlyState] = {}
        """By start, oldest first."""
        self.slot_holders: Counter[int] = Counter()
        """How many runs hold a slot on each machine."""
        self.room = len(cuts)
        """How many more runs may begin."""
        if self.lends:
            self.room = self.overheads.live_runs or max(32, 4 * state.cluster.slots)
        self.over_limit: deque[_EarlyState] = deque()
        self.resumable: deque[_EarlyState] = deque()
        self.behind: deque[_EarlyState] = deque()
        """Resumable too, but only for more of a stream, so every ready job goes first."""
        self.timers = 0
        """Timeouts on the agenda. They are not progress."""
        readers: dict[Part, list[_EarlyState]] = {}
        for run in runs:
            for part in (stop.part for stop in run.stops if stop.part):
                readers.setdefault(part, []).append(run)
        self.readers = list(readers.items())
        self.followed: dict[int, list[tuple[float, int]]] = {}
        """For each producer of a stream: its parts' shares, and their places in `readers`."""
        for number, part in enumerate(readers):
            self.followed.setdefault(part.producer, []).append((part.share, number))
        self.written: set[Part] = set()

    def ready(self, job: int) -> None:
        role = self.jobs.tasks[job].role
        if not self.lends:
            self.state.queue(job)
        elif role == "release":
            self.state.machine[job] = self.state.machine[next(iter(self.jobs.parents[job]), job)]
            self.state.start_s[job] = self.kernel.now_s
            self._end_in(self.overheads.release_s, job)
        elif role == "finish" and self.run_of[job].phase in LIVE:
            self.run_of[job].commit_from_s = self.kernel.now_s + self.state.cluster.dispatch_s
            self._attend(self.run_of[job])
        else:
            if role == "finish":
                self._skip_if_unborn(self.run_of[job])
            self.state.queue(job)

    def pays_delays(self, job: int) -> bool:
        role = self.jobs.tasks[job].role
        if role == "release" and self.defers:
            return False  # The producer's own job does it.
        return role not in ("start", "release") or self.overheads.added_jobs_queue

    def dispatch(self, job: int, machine: int) -> None:
        """Like a plain job, it has its slot for the last part of the engine's delay."""
        state, delay_s = self.state, self.state.cluster.dispatch_s
        is_start = self.jobs.tasks[job].role == "start"
        is_void = is_start and self.run_of[job].phase is not EarlyPhase.UNBORN
        if is_void or not (delay_s and self.pays_delays(job)):
            self._launch(job, machine)
        else:
            state.free.take(machine, self.jobs.cores[job], self.jobs.memory_bytes[job])
            state.machine[job] = machine
            self.kernel.at(self.kernel.now_s + delay_s, EARLY_DISPATCHED, job)

    def _launch(self, job: int, machine: int) -> None:
        role = self.jobs.tasks[job].role
        if role == "release":
            self.state.occupy(job, machine)
            self._end_in(self.overheads.release_s, job)
            return
        run = self.run_of[job]
        if role == "start":
            if run.phase is not EarlyPhase.UNBORN:
                self._admit_another()
            elif self.room:
                self._begin(run, machine)
            else:
                self.over_limit.append(run)
            return
        self._skip_if_unborn(run)
        self.state.occupy(job, machine)
        if run.phase in LIVE:
            self._attend(run)
        else:
            self._commit(run)

    def handle(self, kind: int, job: int) -> None:
        if kind == EARLY_STOP:
            self._reach_stop(self.run_of[job])
        elif kind == EARLY_DISPATCHED:
            machine = self.state.machine[job]
            self.state.free.give(machine, self.jobs.cores[job], self.jobs.memory_bytes[job])
            self._launch(job, machine)
        elif kind == EARLY_TIMEOUT:
            self.timers -= 1
            run = self.run_of[job]
            if run.phase is EarlyPhase.BLOCKED and run.deadline_s == self.kernel.now_s:
                self._step_aside(run, "it waited too long for an input")
        elif kind == EARLY_PART_WRITTEN:
            part, runs = self.readers[job]
            self.written.add(part)
            for run in runs:
                self._wake(run)
        elif self.lends:
            self.state.end_s[job] = self.kernel.now_s
            self._release(job)
        else:
            self.state.vacate(job)
            self._release(job)

    def write(
        self, job: int, begin_s: float, whole_s: float, since: float = 0.0, until: float = 1.0
    ) -> None:
        """From `begin_s` on, the job does its work from one share to another."""
        for share, number in self.followed.get(job, ()):
            if since <= share < until:
                self.kernel.at(begin_s + (share - since) * whole_s, EARLY_PART_WRITTEN, number)

    def resume(self, runs: deque[_EarlyState]) -> None:
        """Give slots back to these runs, which can go on."""
        free, too_wide = self.state.free, []
        while runs and free.open:
            run = runs.popleft()
            memory_bytes = self.jobs.memory_bytes[run.start]
            free.give(run.machine, 0, memory_bytes)
            machine = (
                run.machine if free.fits(run.start, run.machine) else free.first_fit(run.start)
            )
            if machine is None:
                free.take(run.machine, 0, memory_bytes)
                too_wide.append(run)
            else:
                free.take(machine, self.jobs.cores[run.start], memory_bytes)
                self._count_holder(machine, 1)
                self._go_on(run, machine)
        runs.extendleft(reversed(too_wide))

    def make_way(self) -> bool:
        """Nothing can move: the newest blocked run steps aside. False if there is none."""
        for run in reversed(self.live.values()):
            if run.phase is EarlyPhase.BLOCKED:
                self._step_aside(run, "it was in the way of the jobs that it waited for")
                return True
        return False

    def _count_holder(self, machine: int, change: int) -> None:
        before = self.slot_holders[machine]
        self.slot_holders[machine] += change
        if not before or not before + change:
            self.state.free.hosts_early_run ^= 1 << machine

    def _end_in(self, delay_s: float, release: int) -> None:
        self.kernel.at(self.kernel.now_s + delay_s, EARLY_JOB_ENDED, release)

    def _skip_if_unborn(self, run: _EarlyState) -> None:
        if run.phase is EarlyPhase.UNBORN:
            run.phase = EarlyPhase.GONE
            self.state.verdicts[run.reducer] = False, "it had not begun when its producers ended"

    def _admit_another(self) -> None:
        if self.room and self.over_limit:
            self.state.queue(self.over_limit.popleft().start)

    def _begin(self, run: _EarlyState, machine: int) -> None:
        self.room -= 1
        self.state.occupy(run.start, machine)
        self.live[run.start], run.machine = run, machine
        self._count_holder(machine, 1)
        self._work(run, self.overheads.start_s)

    def _work(self, run: _EarlyState, delay_s: float = 0.0) -> None:
        """Work up to the next input that is not released yet, or to the end."""
        while run.next_stop < len(run.stops) and self._has_input(run):
            run.next_stop += 1
        share = run.stops[run.next_stop].share if run.next_stop < len(run.stops) else 1.0
        work_s = self.state.true_s(run.reducer, run.machine) * self.overheads.gate_slowdown
        work_s += run.gate_s
        self.write(run.reducer, self.kernel.now_s + delay_s, work_s, run.share_done, share)
        delay_s += (share - run.share_done) * work_s
        run.phase, run.share_done = EarlyPhase.WORKING, share
        self.kernel.at(self.kernel.now_s + delay_s, EARLY_STOP, run.start)

    def _has_input(self, run: _EarlyState) -> bool:
        return self._is_released(run) or run.stops[run.next_stop].part in self.written

    def _is_released(self, run: _EarlyState) -> bool:
        return run.finish_attends or run.stops[run.next_stop].release in self.released

    def _reach_stop(self, run: _EarlyState) -> None:
        if run.next_stop == len(run.stops):
            self._leave(run, EarlyPhase.DONE, "")
        elif self._has_input(run):
            self._work(run)
        else:
            run.phase, run.blocked_since_s = EarlyPhase.BLOCKED, self.kernel.now_s
            if self.lends:
                self.state.free.give(run.machine, self.jobs.cores[run.start], 0)
                self._count_holder(run.machine, -1)
            run.deadline_s = self.kernel.now_s + self.overheads.wait_limit_s
            if run.deadline_s < math.inf:
                self.timers += 1
                self.kernel.at(run.deadline_s, EARLY_TIMEOUT, run.start)

    def _release(self, release: int) -> None:
        self.released.add(release)
        if release in self.run_of:
            self._wake(self.run_of[release])

    def _attend(self, run: _EarlyState) -> None:
        """The finish releases all that is left, and waits for the early run."""
        run.finish_attends = True
        if self.lends and run.phase is EarlyPhase.WORKING:
            self.state.start_s[run.reducer] = self.kernel.now_s
        self._wake(run)

    def _wake(self, run: _EarlyState) -> None:
        if run in self.behind and self._is_released(run):
            self.behind.remove(run)
            self.resumable.append(run)
        if run.phase is not EarlyPhase.BLOCKED or not self._has_input(run):
            return
        if self.lends:
            run.phase = EarlyPhase.RESUMABLE
            (self.resumable if self._is_released(run) else self.behind).append(run)
        else:
            self._go_on(run, run.machine)

    def _go_on(self, run: _EarlyState, machine: int) -> None:
        if machine != run.machine or run.blocked_since_s < self.kernel.now_s:
            self._note_wait(run.start, run.blocked_since_s, machine)
        run.machine = machine
        if self.lends and run.finish_attends:
            self.state.start_s[run.reducer] = self.kernel.now_s
        self._work(run)

    def _step_aside(self, run: _EarlyState, reason: str) -> None:
        if run.blocked_since_s < self.kernel.now_s:
            self._note_wait(run.start, run.blocked_since_s, run.machine)
        self._leave(run, EarlyPhase.GONE, reason)

    def _leave(self, run: _EarlyState, phase: EarlyPhase, reason: str) -> None:
        state, machine = self.state, run.machine
        has_slot = not self.lends or run.phase is EarlyPhase.WORKING
        cores = self.jobs.cores[run.start] if has_slot else 0
        state.free.give(machine, cores, self.jobs.memory_bytes[run.start])
        state.end_s[run.start] = self.kernel.now_s
        state.verdicts[run.reducer] = phase is EarlyPhase.DONE, reason
        run.phase = phase
        self.room += 1
        self._admit_another()
        del self.live[run.start]
        if has_slot:
            self._count_holder(machine, -1)
        if run.finish_attends:
            began_s = state.start_s[run.reducer]
            if self.lends:
                state.occupy(run.reducer, machine)
                state.start_s[run.reducer] = began_s
            if began_s < self.kernel.now_s:
                self._note_wait(run.reducer, began_s, state.machine[run.reducer])
            self._commit(run)

    def _commit(self, run: _EarlyState) -> None:
        delay_s = max(0.0, run.commit_from_s - self.kernel.now_s)
        delay_s += self.overheads.commit_s(self.jobs.tasks[run.reducer].is_in_container)
        if run.phase is EarlyPhase.DONE:
            delay_s += run.stdout_s
        else:
            plain_s = self.state.true_s(run.reducer, self.state.machine[run.reducer])
            self.write(run.reducer, self.kernel.now_s + delay_s, plain_s)
            delay_s += plain_s
        self.kernel.at(self.kernel.now_s + delay_s, ENDED, run.reducer)

    def _note_wait(self, job: int, since_s: float, then_on: int) -> None:
        self.state.waits.setdefault(job, []).append((since_s, self.kernel.now_s, then_on))
