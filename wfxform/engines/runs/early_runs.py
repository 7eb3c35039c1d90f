"""The executor's dealings with the wrapper: its command lines, its spools and its outcomes."""

import os
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from wfxform.engines.runs.jobs import PreparedJob, PreparedJobs
from wfxform.engines.runs.sources import Unrunnable, check_name
from wfxform.model.errors import BadInput
from wfxform.model.trace import EarlyRun
from wfxform.model.workflow import Task, TaskId
from wfxform_wrapper import cli
from wfxform_wrapper.options import Options, UsageError
from wfxform_wrapper.protocol.spool import Spool


class EarlyRuns:
    """Covers the reducers that are to run. Their option files must be staged already."""

    def __init__(
        self, jobs: PreparedJobs, work: Path, gate: str | None, reused: Container[TaskId]
    ) -> None:
        self._jobs = jobs
        self._work = str(work)
        self._gate = gate
        self._spools: dict[TaskId, Spool] = {}
        self._started: set[TaskId] = set()
        self._finishing: set[TaskId] = set()
        self._outcomes: dict[TaskId, EarlyRun] = {}
        self.releases: dict[TaskId, list[str]] = {}
        for job in jobs.by_id.values():
            if job.task.reducer and job.task.reducer not in reused:
                self._learn(job, job.task.reducer)
        for reducer in self._spools:
            self._reset(reducer)

    def launch(self, job: PreparedJob, reducer: TaskId, slot_fd: int) -> tuple[str, ...]:
        """The command for one attempt at a finish, or at a start whose slot line is `slot_fd`."""
        if job.task.role == "start":
            self._started.add(reducer)
            return wrapper_command(job, self._gate, f"--slot-fd={slot_fd}")
        if reducer in self._finishing:
            self._reset(reducer)
        self._finishing.add(reducer)
        return wrapper_command(job, self._gate)

    def publish(self, reducer: TaskId, files: Iterable[str]) -> bool:
        try:
            self._spools[reducer].release(self._work, files)
        except OSError:
            return False
        return True

    def cancel_unfinished(self, finished: Container[TaskId]) -> None:
        for reducer in self._started:
            if reducer not in finished:
                with suppress(OSError):
                    self._spools[reducer].cancel()

    def outcome(self, reducer: TaskId) -> tuple[EarlyRun, float]:
        """How the early run fared, and how long the finish that has just ended waited for it."""
        if earlier := self._outcomes.get(reducer):
            return EarlyRun(reducer, False, earlier.gate, "the first attempt failed"), 0.0
        found = self._spools[reducer].outcome()
        if reducer not in self._started:
            early_run = EarlyRun(
                reducer, False, None, "every input was ready before it could begin"
            )
        elif found:
            early_run = EarlyRun(reducer, found.adopted, found.gate, found.reason)
        else:
            early_run = EarlyRun(
                reducer, False, None, "the task ended before it could check the early run"
            )
        self._outcomes[reducer] = early_run
        return early_run, found.waited_s if found else 0.0

    def _reset(self, reducer: TaskId) -> None:
        with suppress(OSError):  # The finish cannot use such a spool either, and runs plainly.
            self._spools[reducer].reset()

    def _learn(self, job: PreparedJob, reducer: TaskId) -> None:
        options = wrapper_options(self._jobs, job.task, self._work)
        self._spools.setdefault(reducer, Spool(f"{self._work}/{options.spool}"))
        if job.task.role == "release":
            self.releases[job.task.id] = list(map(os.path.normpath, options.inputs))


def wrapper_command(job: PreparedJob, gate: str | None, *options: str) -> tuple[str, ...]:
    """For a start or a finish."""
    gates = [f"--gate={gate}"] if gate and job.task.role == "start" else []
    return (
        *job.prefix,
        *cli.command_prefix(),
        *job.wrapper_words,
        *options,
        *gates,
        "--",
        *job.argv,
    )


def wrapper_options(jobs: PreparedJobs, task: Task, work: str | Path) -> Options:
    """As the wrapper will read them. The spool lies inside the working directory."""
    job = jobs.by_id[task.id]
    command = ["--", *job.argv] if job.argv else []
    try:
        options = cli.parse([*job.wrapper_words, *command], cwd=work)
        options.spool = check_name(options.spool)
    except (Unrunnable, UsageError) as error:
        raise BadInput(
            f"job {task.id} has wrapper options that cannot be used ({error}). "
            "Transform the original workflow again.",
            jobs.workflow.source,
            task.line,
        ) from error
    return options
