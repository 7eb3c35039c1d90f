"""Steer the jobs that are still waiting, while the client follows a run.

    finished jobs --> learner --> labels, or a forecast --> the engine's queue

Steering decides speed only, so an engine that refuses or ignores an edit is not an error.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport
from wfxform.engines.batch.precedence import Precedence
from wfxform.engines.batch.queue_editor import CALLS_PER_POLL, chunks
from wfxform.engines.batch.scheduler import Busy, QueueStatus, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.batch.system import list_nodes, system_of
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.options import RunOptions
from wfxform.formats.history import LEARNED_FILE, read_history, write_learned
from wfxform.formats.uncompressed import uncompressed_bytes
from wfxform.model.labels import Knowledge, Labels, Observation
from wfxform.model.resources import Consumption

if TYPE_CHECKING:
    from wfxform.engines.forecast import PredictedSchedule
    from wfxform.labels.learner import LabelLearner

_RELEASE_PATIENCE_S = 10.0


class LiveSteering:
    """Learns from `options.learns_from` on, or keeps to the submission's labels."""

    def __init__(
        self,
        submission: Submission,
        job_files: JobFiles,
        jobs: PreparedJobs,
        directory: RunDirectory,
        options: RunOptions,
    ) -> None:
        self._submission = submission
        self._jobs, self._directory = jobs, directory
        self._cores = {
            n.name: n.cores for n in list_nodes(submission.engine, submission.site_options)
        }
        self._learned = directory.root / LEARNED_FILE
        self._learner: LabelLearner | None = None
        if submission.learns and self._cores:
            from wfxform.labels import learner  # Loads NumPy.

            known = options.learns_from or Knowledge()
            if submission.reused and not known.history and self._learned.is_file():
                known = replace(known, history=read_history(self._learned))
            is_strict = options.strategy == "online-tarema-strict"
            self._learner = learner.LabelLearner(self._cores, known, is_strict)
        self._forecast: tuple[int, PredictedSchedule, Labels | None] | None = None
        self._seen: set[int] = set()
        self._size_bytes = cache(uncompressed_bytes)
        self._precedence = Precedence(submission.jobs)
        self._stored_bytes = cache(self._stat_inputs)
        self._places: dict[int, int] = {}
        self._editor = system_of(submission.engine).queue_editor(submission, job_files, self._cores)

    @contextmanager
    def on_duty(self, done: Mapping[int, JobReport]) -> Iterator[None]:
        """`done` is kept current by the caller. Afterwards no job is kept from any node."""
        try:
            yield
        finally:
            with suppress(Busy):
                patiently(self._editor.release, _RELEASE_PATIENCE_S)
            self._learn(done)
            if self._learner and self._learner.finished:
                write_learned(self._learner.observations, self._learned)

    def steer(self, done: Mapping[int, JobReport], queue: QueueStatus) -> None:
        self._learn(done)
        learner, submission = self._learner, self._submission
        if learner and submission.by_task:
            forecast, labels = self._renewed_forecast(learner, done)
            self._editor.place(labels, done, queue)
            self._reorder(lambda number: forecast.turn(submission.jobs[number].task), done, queue)
        elif learner:
            self._editor.place(learner.labels, done, queue)
            if learner.orders:
                self._reorder(lambda n: learner.turn(submission.jobs[n].name), done, queue)
        elif submission.steering and not submission.by_task:
            self._editor.keep_to(submission.steering, done, queue)

    def _renewed_forecast(
        self, learner: "LabelLearner", done: Mapping[int, JobReport]
    ) -> tuple["PredictedSchedule", Labels | None]:
        from wfxform.engines.forecast import PredictedSchedule

        if not self._forecast or self._forecast[0] != learner.revision:
            jobs = self._submission.jobs
            over = {*self._submission.reused, *(jobs[number].task for number in done)}
            forecast = PredictedSchedule(self._jobs.workflow, learner, over)
            self._forecast = learner.revision, forecast, forecast.labels()
        return self._forecast[1:]

    def _reorder(
        self, turn: Callable[[int], int], done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        jobs = self._submission.jobs
        ready = {
            number: self._stored_bytes(number)
            for number in queue.waiting
            if number >= 0  # Not DAGMan itself.
            and jobs[number].role != "start"
            and all(parent in done for parent in jobs[number].after)
        }
        moved: defaultdict[int, list[int]] = defaultdict(list)
        for number, place in self._precedence.places(ready, turn).items():
            if place != self._places.get(number, 0):
                moved[place].append(number)
        edits = [(place, some) for place in sorted(moved) for some in chunks(moved[place])]
        for place, some in edits[:CALLS_PER_POLL]:
            if self._editor.reorder(some, place):
                self._places |= dict.fromkeys(some, place)

    def _stat_inputs(self, number: int) -> int:
        """As stored: one type's inputs are packed alike, and unpacking thousands takes minutes."""
        size = 0
        for use in self._jobs.by_id[self._submission.jobs[number].task].task.inputs:
            with suppress(OSError):
                size += os.stat(self._directory.work / use.name).st_size
        return size

    def _learn(self, done: Mapping[int, JobReport]) -> None:
        for number in sorted(done.keys() - self._seen) if self._learner else ():
            self._seen.add(number)
            job, last = self._submission.jobs[number], done[number].attempts[-1]
            if self._learner and job.role == "plain":
                inputs = self._jobs.by_id[job.task].task.inputs
                size = sum(self._size_bytes(f"{self._directory.work}/{u.name}") for u in inputs)
                used, runtime_s = Consumption(input_bytes=size or None), last.seen - last.began
                self._learner.observe(
                    Observation(job.name, runtime_s, last.machine, used, job.cores)
                )
