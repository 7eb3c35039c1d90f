"""Run a workflow on this machine: carry out what the state machine asks, and tell it what happens.

    RunState <-- Ended ---- supervisor (every task's parent)
       |     <-- Blocked -- slot lines (one for each start)
       '--> Launch, Publish, Grant, Cancel

One thread waits on a selector; nothing polls.
"""

import os
import selectors
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing

from wfxform.engines.local.events import (
    Blocked,
    Cancel,
    Ended,
    Event,
    Grant,
    Grown,
    Instruction,
    Launch,
    Publish,
)
from wfxform.engines.local.interrupts import Interrupts, deferred_interrupts
from wfxform.engines.local.processes import Exit, Processes, TaskCommand
from wfxform.engines.local.slots import SlotLines
from wfxform.engines.local.state import Phase, RunState
from wfxform.engines.local.supervisor import SLOT_FD
from wfxform.engines.runs.directory import Logs, RunDirectory
from wfxform.engines.runs.early_runs import EarlyRuns
from wfxform.engines.runs.failures import missing_output, undelivered, why_failed
from wfxform.engines.runs.jobs import PreparedJobs, prepare
from wfxform.engines.runs.journal import Finished
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.recorder import Recorder
from wfxform.engines.runs.result import Failure, RunProgress, RunResult, tail_of
from wfxform.engines.runs.workspace import MissingOutput, Workspace
from wfxform.formats.trace import update_trace
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON

Watcher = Callable[[RunProgress], None]
_WATCH_INTERVAL_S = 0.5


def execute(
    workflow: Workflow, directory: RunDirectory, options: RunOptions, watch: Watcher | None = None
) -> RunResult:
    jobs = prepare(workflow, directory, options, dict(os.environ))
    with ExitStack() as stack:
        lock_fd = stack.enter_context(directory.claim())
        if directory.submission.exists() and not (directory.submission / "collected").exists():
            raise directory.still_submitted()
        processes = stack.enter_context(
            closing(Processes(directory.work, jobs.environment, lock_fd))
        )
        workspace = stack.enter_context(
            closing(Workspace(directory, jobs, cleanup=options.cleanup))
        )
        workspace.stage_in()
        selector = stack.enter_context(selectors.DefaultSelector())
        run = _Execution(jobs, directory, options, workspace, processes, selector)
        with deferred_interrupts() as interrupts:
            try:
                run.loop(interrupts, watch)
            finally:
                result = run.conclude()
                update_trace(result.trace, directory.trace)
    return result


class _Execution:
    def __init__(
        self,
        jobs: PreparedJobs,
        directory: RunDirectory,
        options: RunOptions,
        workspace: Workspace,
        processes: Processes,
        selector: selectors.BaseSelector,
    ) -> None:
        self._jobs = jobs.by_id
        self._directory = directory
        self._workspace = workspace
        self._processes = processes
        self._selector = selector
        self._lines = SlotLines(selector)
        self._logs = Logs(directory.logs)
        self._early = EarlyRuns(jobs, directory.work, options.gate, workspace.reused)
        self._state = RunState(
            jobs.workflow,
            options.slots,
            releases=self._early.releases,
            retries=options.retries,
            reused=workspace.reused,
        )
        self._own = [task.id for task in jobs.workflow.tasks.values() if not task.is_added]
        self._finished = set(workspace.reused)
        self._stderr: dict[TaskId, str] = {}
        self._failures: dict[TaskId, Failure] = {}
        self._recorder = Recorder(jobs.workflow, options.slots, workspace.reused)

    def loop(self, interrupts: Interrupts, watch: Watcher | None) -> None:
        self._selector.register(self._processes, selectors.EVENT_READ)
        self._selector.register(interrupts, selectors.EVENT_READ)
        events: list[Event] = []
        next_watch = 0.0
        while not interrupts.received:
            for instruction in self._state.step(events):
                self._carry_out(instruction)
            if watch and (time.monotonic() >= next_watch or not self._state.alive):
                watch(self._progress())
                next_watch = time.monotonic() + _WATCH_INTERVAL_S
            if not self._state.alive:
                return
            events = self._listen(max(0.0, next_watch - time.monotonic()) if watch else None)

    def conclude(self) -> RunResult:
        """End whatever still runs."""
        self._processes.close()
        self._lines.close_all()
        self._recorder.end_all(-signal.SIGTERM.value)
        self._early.cancel_unfinished(self._finished)
        failed = tuple(self._state.failed)
        return RunResult(
            trace=self._recorder.trace(failed),
            output=self._directory.output,
            task_count=len(self._own),
            failures=tuple(self._failures[task] for task in failed),
            not_run=tuple(task for task in self._own if self._state.phase[task] is Phase.ABANDONED),
        )

    def _listen(self, timeout_s: float | None) -> list[Event]:
        """A start's last words come before its exit."""
        events: list[Event] = []
        ready = [key for key, _ in self._selector.select(timeout_s)]
        for start in (key.data for key in ready if key.data):
            if (file := self._lines.awaited(start)) == COULD_GO_ON:
                events.append(Grown(start))
            elif file is not None:
                self._recorder.block(start)
                events.append(Blocked(start, file))
        if any(key.fileobj is self._processes for key in ready):
            events += map(self._settle, self._processes.exits())
        return events

    def _carry_out(self, instruction: Instruction) -> None:
        match instruction:
            case Launch(task_id):
                self._launch(self._jobs[task_id].task)
            case Publish(release):
                self._recorder.instant(self._jobs[release].task)
                self._publish(self._jobs[release].task, self._early.releases[release])
            case Grant(start, file):
                self._grant(self._jobs[start].task, file)
            case Cancel(start):
                self._processes.stop(start)

    def _launch(self, task: Task) -> None:
        job = self._jobs[task.id]
        program, argv, environment = job.program, job.argv, task.environment
        if task.reducer:
            argv = self._early.launch(job, task.reducer, SLOT_FD)
            program, environment = argv[0], self._jobs[task.reducer].task.environment
        attempt, log = self._logs.next_attempt(task.id)
        stdout, stderr = task.stdout or f"{log}.out", task.stderr or f"{log}.err"
        command = TaskCommand(program, argv, environment, task.stdin or os.devnull, stdout, stderr)
        self._recorder.begin(task, attempt, self._state.width(task.reducer or task.id))
        if task.role == "start":
            with self._lines.open(task.id) as line:
                self._processes.launch(task.id, command, line)
            return
        early = self._state.speculations.get(task.id)
        if early and self._recorder.is_open(early.start):
            self._recorder.block(task.id)
        self._stderr[task.id] = stderr
        self._workspace.clear_outputs(task)
        self._processes.launch(task.id, command)

    def _publish(self, added: Task, files: Iterable[str]) -> None:
        assert added.reducer
        if not self._early.publish(added.reducer, files):
            # The start would take its slot back and then wait for ever.
            self._processes.stop(self._state.speculations[added.reducer].start)

    def _grant(self, start: Task, file: str) -> None:
        early = self._state.speculations[start.reducer or ""]
        if early.finish not in self._state.alive and file in early.released:
            # Another reader may have linked or touched the file since its release. The start
            # would then wait for a fresh one, in a slot that its producers need.
            self._publish(start, [file])
        self._recorder.unblock(start.id)
        self._lines.grant(start.id)

    def _settle(self, exit: Exit) -> Ended:
        job = self._jobs[exit.task]
        task = job.task
        if task.role == "start":
            assert task.reducer
            self._lines.close(task.id)
            self._recorder.end(task.id, exit.status, exit.at)
            self._recorder.unblock(task.reducer)
            return Ended(task.id, True)
        if task.role == "finish":
            self._recorder.waited(task.id, *self._early.outcome(task.id))
        reason = why_failed(exit.status, exit.problem)
        if not reason:
            try:
                outputs = self._workspace.collect(task)
            except MissingOutput as error:
                reason = missing_output(error)
            except OSError as error:
                reason = undelivered(error)
        self._recorder.end(task.id, exit.status or int(bool(reason)), exit.at)
        stderr = self._stderr.pop(task.id)
        if reason:
            stderr = os.path.join(self._directory.work, stderr)
            self._failures[task.id] = Failure(task.id, task.name, reason, stderr, tail_of(stderr))
            return Ended(task.id, False)
        spans, early_run = self._recorder.spans_of(task.id), self._recorder.early_runs.get(task.id)
        entry = Finished(
            task.id, job.recipe, outputs, self._state.slots, spans, early_run, job.named
        )
        self._workspace.commit(task, entry)
        self._finished.add(task.id)
        return Ended(task.id, True)

    def _progress(self) -> RunProgress:
        alive = (self._jobs[task_id].task for task_id in self._state.alive)
        return RunProgress(
            total=len(self._own),
            done=len(self._finished),
            failed=len(self._state.failed),
            running=tuple(sorted(task.name for task in alive if not task.is_added)),
            early_runs=self._state.live_starts,
        )
