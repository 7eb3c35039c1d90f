"""Submit a run, follow it, cancel it and collect it. Any of these may be a new process.

    created --> submitted --> (cancelled) --> collected

Collecting moves the workers' results into the journal, from which any executor resumes. It needs
the directory's lock, and that none of the workflow's own jobs can still write.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport, Order
from wfxform.engines.batch.live_steering import LiveSteering
from wfxform.engines.batch.outcome import outcome_of
from wfxform.engines.batch.scheduler import (
    PATIENCE_S,
    Busy,
    QueueStatus,
    Refused,
    patiently,
)
from wfxform.engines.batch.submission import (
    Submission,
    create,
    current,
    renew_worker_script,
    request_of,
)
from wfxform.engines.batch.system import require_commands, system_of
from wfxform.engines.runs import files
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.early_runs import EarlyRuns
from wfxform.engines.runs.jobs import PreparedJobs, prepare
from wfxform.engines.runs.journal import (
    Cleaned,
    Entry,
    Finished,
    Journal,
    last_stamps,
    read_header,
    read_journal,
)
from wfxform.engines.runs.named_files import first_change
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.result import Failure, RunProgress, RunResult, RunStatus, tail_of
from wfxform.engines.runs.workspace import Workspace
from wfxform.formats.file_scope import writes_files
from wfxform.formats.trace import update_trace
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.workflow import Workflow
from wfxform_wrapper.protocol.spool import Spool

Watcher = Callable[[RunProgress], None]
_CANCEL_PATIENCE_S = 90.0
_START_PATIENCE_S = 2.0
_TURN_WAITING = {"idle", "None", "Dependency", "Priority", "Resources"}


def run_on_engine(
    workflow: Workflow, directory: RunDirectory, options: RunOptions, watch: Watcher | None = None
) -> RunResult:
    jobs = _prepare(workflow, directory, options)
    with directory.claim():
        return _submit(jobs, directory, options, watch).follow_steering(jobs, options)


def submit_to_engine(workflow: Workflow, directory: RunDirectory, options: RunOptions) -> None:
    jobs = _prepare(workflow, directory, options)
    with directory.claim():
        _submit(jobs, directory, options, None)


def _prepare(workflow: Workflow, directory: RunDirectory, options: RunOptions) -> PreparedJobs:
    system_of(options.on).check_site_options(options.site_options)
    _require_commands(options.on)
    if not str(directory.root).isprintable() or set(str(directory.root)) & set("\\%$"):
        raise BadInput(
            "has a %, $, \\ or control character, which engines would interpret in the path of a "
            "job's log. Pass another --dir.",
            directory.root,
        )
    return prepare(workflow, directory, options, dict(os.environ))


def _submit(
    jobs: PreparedJobs, directory: RunDirectory, options: RunOptions, watch: Watcher | None
) -> "Client":
    """Come back to the same run if it is going on or has succeeded; otherwise resume."""
    if client := Client.open(directory, watch):
        is_same = client.submission.request == request_of(jobs, options)
        queue = client.drain() if client.is_cancelled else client.poll()
        is_over = client.is_over(queue)
        if is_same and (not is_over or (client.has_succeeded and client.is_current(jobs))):
            client.submit()
            return client
        if queue.is_live and not is_over:
            raise directory.still_submitted()
        client.collect(queue)
    with closing(Workspace(directory, jobs, cleanup=False)) as workspace:
        workspace.stage_in()
    EarlyRuns(jobs, directory.work, options.gate, workspace.reused)  # Resets the spools.
    client = Client(directory, *create(jobs, workspace.reused, directory, options), watch)
    client.submit()
    return client


def _require_commands(engine: str) -> None:
    require_commands(engine, system_of(engine).commands)


class Client:
    def __init__(
        self,
        directory: RunDirectory,
        submission: Submission,
        job_files: JobFiles,
        watch: Watcher | None = None,
    ) -> None:
        self.submission, self._job_files = submission, job_files
        self._directory, self._watch = directory, watch
        self._engine = system_of(submission.engine).scheduler(submission, job_files)
        self._own = {n for n, job in enumerate(submission.jobs) if job.role != "start"}
        self._starts = set(range(len(submission.jobs))) - self._own
        self._done: dict[int, JobReport] = {}
        self._next_watch = 0.0

    @classmethod
    def open(cls, directory: RunDirectory, watch: Watcher | None = None) -> "Client | None":
        """None unless the directory has a submission that is not collected."""
        found = current(directory)
        if not found or found[1].has("collected"):
            return None
        renew_worker_script(found[1])
        _require_commands(found[0].engine)
        return cls(directory, *found, watch)

    @property
    def is_cancelled(self) -> bool:
        return self._job_files.has("cancelled")

    @property
    def is_submitted(self) -> bool:
        return self._job_files.has("submitted")

    @property
    def is_collected(self) -> bool:
        return self._job_files.has("collected")

    @property
    def has_succeeded(self) -> bool:
        return self._own <= self._done.keys()

    def is_current(self, jobs: PreparedJobs) -> bool:
        """Whether the files that its tasks name, the reused ones too, are as they were."""
        reused = (e for e in read_journal(self._directory.journal) if isinstance(e, Finished))
        before = {e.task: e.named for e in reused} | {j.task: j.named for j in self.submission.jobs}
        return not any(
            first_change(before.get(task) or {}, job.named) for task, job in jobs.by_id.items()
        )

    def submit(self) -> None:
        def is_wanted(hindrance: str) -> bool:
            if self._watch and time.monotonic() >= self._next_watch:
                self._next_watch = time.monotonic() + 2.0
                hindrances = (hindrance,) if hindrance else ()
                self._watch(replace(self.progress(), hindrances=hindrances))
            return not self.is_cancelled

        try:
            if self._own and not self.is_submitted:
                self._engine.submit(is_wanted)
        except (Refused, BadInput) as error:
            self._job_files.mark("cancelled")
            with suppress(TaskFailed):
                self.collect(self.drain())
            if isinstance(error, BadInput):
                raise
            raise BadInput(f"{self.submission.engine} refused a job: {error}.") from error
        self._job_files.mark("submitted")

    def poll(self, patience_s: float = PATIENCE_S) -> QueueStatus:
        is_whole = self.is_submitted
        try:
            return replace(patiently(self._engine.poll, patience_s), is_whole=is_whole)
        except Refused as error:
            raise TaskFailed(f"The queue cannot be read ({error}). Its jobs go on.") from error

    def is_over(self, queue: QueueStatus) -> bool:
        self._read_ended()
        return self.has_succeeded or (not queue.is_live and (queue.is_whole or self.is_cancelled))

    def follow_steering(self, jobs: PreparedJobs, options: RunOptions) -> RunResult:
        if not (self.submission.learns or self.submission.steering):
            return self.follow()
        steerer = LiveSteering(self.submission, self._job_files, jobs, self._directory, options)
        with steerer.on_duty(self._done):
            return self.follow(lambda queue: steerer.steer(self._done, queue))

    def follow(self, on_poll: Callable[[QueueStatus], None] = lambda _: None) -> RunResult:
        """Files tell of success at no cost to the controller, which is asked ever more rarely."""
        began = next_poll = time.monotonic()
        queue = QueueStatus(is_live=True)
        while not self.is_over(queue):
            progress, elapsed_s = self.progress(queue), time.monotonic() - began
            if self._watch:
                self._watch(progress)
            if self.is_cancelled:
                queue = self.drain()
            elif time.monotonic() >= next_poll:
                queue = self.poll()
                on_poll(queue)
                next_poll = time.monotonic() + min(max(elapsed_s / 10, 2.0), 30.0)
            else:
                time.sleep(min(max(elapsed_s / 100, 0.2), 5.0))
        if self._watch:
            self._watch(self.progress())
        result = self.collect(queue)
        if self.is_cancelled and (result.failures or result.not_run):
            raise TaskFailed("The run was cancelled. Repeat `wfxform run` to resume.")
        return result

    def drain(self) -> QueueStatus:
        """Cancel, and wait until no job can write any more."""
        self._job_files.mark("cancelled")
        deadline, pause_s = time.monotonic() + _CANCEL_PATIENCE_S, 0.25
        while time.monotonic() < deadline:
            with suppress(Refused):  # The poll says why.
                patiently(self._engine.cancel, _CANCEL_PATIENCE_S)
            time.sleep(pause_s)
            if not (queue := self.poll(_CANCEL_PATIENCE_S)).is_live:
                return queue
            pause_s = min(1.5 * pause_s, 10.0)
        raise TaskFailed(
            f"Cancelled jobs are still in the queue after {_CANCEL_PATIENCE_S:g} s. "
            "The run can be resumed once they have left it."
        )

    def progress(self, queue: QueueStatus | None = None) -> RunProgress:
        ended, jobs = self._read_ended(), self.submission.jobs
        running, reused = self._job_files.numbers("begun") - ended, len(self.submission.reused)
        return RunProgress(
            total=reused + len(self._own),
            done=reused + len(self._own & self._done.keys()),
            failed=len((ended & self._own) - self._done.keys()),
            running=tuple(sorted(jobs[number].name for number in running & self._own)),
            early_runs=len(running - self._own),
            hindrances=tuple(sorted({*queue.waiting.values()} - _TURN_WAITING)) if queue else (),
        )

    def status(self, queue: QueueStatus) -> RunStatus:
        """Of a run that is not collected."""
        progress = self.progress()
        return RunStatus(
            state="cancelling" if self.is_cancelled else "running",
            engine=self.submission.engine,
            total=progress.total,
            done=progress.done,
            failed=tuple(
                self.submission.jobs[number].task
                for number in sorted(self._read_ended() & self._own - self._done.keys())
            ),
            running=len(progress.running),
            early_runs=progress.early_runs,
            waiting=dict(Counter(why for n, why in queue.waiting.items() if n not in self._starts)),
        )

    @writes_files
    def collect(self, queue: QueueStatus) -> RunResult:
        """Safe to repeat after a crash."""
        submission, directory = self.submission, self._directory
        self._end_starts()
        numbers = self._job_files.numbers("begun")
        reports = {
            n: report for n in numbers if (report := self._done.get(n) or self._job_files.report(n))
        }
        ours = {job.task for job in submission.jobs}
        entries: list[Entry] = [
            entry
            for entry in read_journal(directory.journal)
            if not (isinstance(entry, Finished) and entry.task in ours)
        ]
        reused = {entry.task: entry for entry in entries if isinstance(entry, Finished)}
        outcome = outcome_of(
            submission, reports, reused, queue.endings, is_cancelled=self.is_cancelled
        )
        done = {*reused, *(entry.task for entry in outcome.finished)}
        cleaned = [file for file, users in submission.removable.items() if done.issuperset(users)]
        task_count = len(submission.reused) + len(self._own)
        entries += [*outcome.finished, *map(Cleaned, cleaned)]
        header = replace(read_header(directory.journal), tasks=task_count)
        Journal(directory.journal, entries, header).close()
        left_as = last_stamps(entries)
        for file in cleaned:
            if files.stamp(path := f"{directory.work}/{file}") == left_as.get(file):
                files.remove(path)
        update_trace(outcome.trace, directory.trace)
        self._job_files.remove("environment")
        self._job_files.mark("collected")
        return RunResult(
            trace=outcome.trace,
            output=directory.output,
            task_count=task_count,
            failures=tuple(self._failure(n, why, reports) for n, why in outcome.reasons.items()),
            not_run=outcome.not_run,
        )

    def _failure(self, number: int, reason: str, reports: dict[int, JobReport]) -> Failure:
        job, log = self.submission.jobs[number], f"{self._job_files.folder}/engine/{number}.log"
        order = self._job_files.read(f"orders/{number}", Order)
        if order and number in reports:
            stderr = order.stderr or f"{order.log}.{reports[number].attempts[-1].number}.err"
            log = os.path.join(order.work, stderr)
        return Failure(job.task, job.name, reason, log, tail_of(log))

    def _end_starts(self) -> None:
        """An adopted start is about to end by itself. Any other is of no more use."""
        starts = self._starts
        done = {self.submission.jobs[number].task for number in self._done}
        for number in starts & self._job_files.numbers("begun"):
            order = self._job_files.read(f"orders/{number}", Order)
            if order and self.submission.jobs[number].reducer not in done:
                with suppress(OSError):
                    Spool(order.spool).cancel()
        deadline = time.monotonic() + _START_PATIENCE_S
        while starts & self._job_files.numbers("begun") - self._read_ended():
            if time.monotonic() >= deadline:
                break
            time.sleep(0.05)
        if starts - self._done.keys():
            with suppress(Busy, Refused):  # One that begins later sees that the run is over.
                self._engine.cancel(only_starts=True)

    def _read_ended(self) -> set[int]:
        """The jobs that have ended. Only a success is final: the engine may run a job again."""
        ended = self._job_files.numbers("ended")
        for number in ended - self._done.keys():
            report = self._job_files.read(f"ended/{number}", JobReport)
            if report and report.succeeded:
                self._done[number] = report
        return ended
