"""Steer the jobs that are still waiting, while the client follows a run.

    finished jobs --> learner --> labels --> the engine's queue

HTCondor has a soft preference for hosts: the job's rank, which is edited in the queue and in
the submit files that DAGMan has yet to read. Slurm has none. There a job is kept from the other
nodes while it waits for its parents, and gets them back as soon as it waits for a slot instead.

The order is HTCondor's secondary priority, or Slurm's niceness, of the jobs that are ready.

Steering decides speed only, so an engine that refuses or ignores an edit is not an error.
"""

import os
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport
from wfxform.engines.batch.job_options import slurm_site_options
from wfxform.engines.batch.nodes import list_nodes
from wfxform.engines.batch.precedence import Precedence
from wfxform.engines.batch.scheduler import Busy, QueueStatus, Refused, call, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.dagman import labels as condor
from wfxform.engines.dagman.scheduler import dag_files
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.slurm import labels as slurm
from wfxform.formats.atomic import write_atomically
from wfxform.formats.history import LEARNED_FILE, read_history, write_learned
from wfxform.formats.uncompressed import uncompressed_bytes
from wfxform.model.labels import Knowledge, Labels, Observation, Steering
from wfxform.model.resources import Consumption

if TYPE_CHECKING:
    from wfxform.labels.learner import LabelLearner

_IDS_PER_CALL = 500
_CALLS_PER_POLL = 20
_RELEASE_PATIENCE_S = 10.0
_NODE_CHOICES = (("--exclude", "-x"), ("--nodelist", "-w"), ("--constraint", "-C"))
"""With one of these site options, our exclusions could leave a job no node at all."""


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
        self._submission, self._job_files = submission, job_files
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
            self._learner = learner.LabelLearner(self._cores, known, options.strict_order)
        self._seen: set[int] = set()
        self._size_bytes = cache(uncompressed_bytes)
        self._ready: set[int] = set()
        self._ranks: dict[str, str] = {}
        self._confined: dict[int, tuple[str, ...] | None] = {}
        """None where an edit was not answered, and so may or may not have been made."""
        self._precedence = Precedence(submission.jobs)
        self._stored_bytes = cache(self._stat_inputs)
        self._places: dict[int, int] = {}
        self._chance = random.Random(submission.token)

    @contextmanager
    def on_duty(self, done: Mapping[int, JobReport]) -> Iterator[None]:
        """`done` is kept current by the caller. Afterwards no job is kept from any node."""
        try:
            yield
        finally:
            with suppress(Busy):
                patiently(self._release, _RELEASE_PATIENCE_S)
            self._learn(done)
            if self._learner and self._learner.finished:
                write_learned(self._learner.observations, self._learned)

    def _release(self) -> None:
        over = self._job_files.numbers("begun")
        kept = [number for number, to in self._confined.items() if to != () and number not in over]
        self._confine(dict.fromkeys(kept, ()))
        if any(self._confined[number] is None for number in kept):
            raise Busy("scontrol gave no answer")

    def steer(self, done: Mapping[int, JobReport], queue: QueueStatus) -> None:
        self._learn(done)
        fixed, is_slurm = self._submission.steering, self._submission.engine == "slurm"
        if self._learner and is_slurm:
            self._steer_slurm(self._learner.labels, done, queue)
        elif self._learner and self._learner.labels:
            self._steer_condor(self._learner.labels)
        elif fixed and is_slurm and fixed.by_host and not fixed.require:
            self._steer_slurm(fixed.labels, done, queue)
        if self._learner and not self._learner.knows_speeds:
            self._reorder(self._learner.turn, done, queue)

    def _reorder(
        self, turn: Callable[[str], int], done: Mapping[int, JobReport], queue: QueueStatus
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
        edits = [(place, some) for place in sorted(moved) for some in _chunks(moved[place])]
        for place, some in edits[:_CALLS_PER_POLL]:
            if self._call(self._moving(some, place)):
                self._places |= dict.fromkeys(some, place)

    def _moving(self, numbers: Sequence[int], place: int) -> list[str]:
        submission = self._submission
        if submission.engine == "slurm":
            stated = slurm.last_value(slurm_site_options(submission.site_options), "--nice") or ""
            nice = place + (int(stated) if re.fullmatch(r"-?[0-9]{1,9}", stated) else 0)
            ids = ",".join(map(self._job_files.owner, numbers))
            return ["scontrol", "update", f"JobId={ids}", f"Nice={nice}"]
        listed = ",".join(map(str, numbers))
        which = f'WfxformRun == "{submission.token}" && member(WfxformJob, {{{listed}}})'
        return ["condor_qedit", "-constraint", which, f"{condor.TURN}={-place}"]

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

    def _steer_condor(self, labels: Labels) -> None:
        submission, folder = self._submission, Path(self._job_files.folder, "engine")
        ranks = {name: condor.rank(labels.preference(name), True) for name in labels.tasks}
        changed = {name: rank for name, rank in ranks.items() if rank != self._ranks.get(name)}
        if not changed:
            return
        steered = replace(submission, steering=Steering(labels, by_host=True))
        for name, text in dag_files(steered).items():
            if name.endswith(".sub"):
                write_atomically(folder / name, text.encode(errors="surrogateescape"))
        ours = f'WfxformRun == "{submission.token}" && JobStatus == 1'
        for name, rank in changed.items():
            which = f"{ours} && {condor.TYPE} == {condor.type_mark(name)}"
            self._call(["condor_qedit", "-constraint", which, condor.RANK, rank])
        self._ranks = ranks

    def _steer_slurm(
        self, labels: Labels | None, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        site = slurm_site_options(self._submission.site_options)
        if any(slurm.last_value(site, *option) for option in _NODE_CHOICES):
            return
        wanted: dict[int, tuple[str, ...]] = {}
        were_ready, self._ready = self._ready, set()

        @cache
        def roomy(cores: int) -> list[str]:
            """Slurm sets aside a job that is kept to nodes which are too small for it."""
            return [node for node, has in self._cores.items() if has >= cores]

        @cache
        def best(name: str, cores: int) -> tuple[str, ...]:
            groups, fitting = labels.preference(name) if labels else [], set(roomy(cores))
            return next((group.nodes for group in groups if fitting & {*group.nodes}), ())

        for number, reason in queue.waiting.items():
            job = self._submission.jobs[number]
            if not all(parent in done for parent in job.after):
                if labels:
                    wanted[number] = best(job.labelled_as, job.cores)
                elif names := roomy(job.cores):
                    wanted[number] = self._confined.get(number) or (self._chance.choice(names),)
                continue
            self._ready.add(number)
            # These two reasons stand until the scheduler has looked at the job.
            if number in were_ready or reason not in ("None", "Dependency"):
                wanted[number] = ()
        self._confine({n: to for n, to in wanted.items() if to != self._confined.get(n)})

    def _confine(self, nodes_of: Mapping[int, tuple[str, ...]]) -> None:
        """No nodes means all. Jobs that are set free go first."""
        alike: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, nodes in nodes_of.items():
            alike[nodes].append(number)
        for nodes in sorted(alike, key=bool)[:_CALLS_PER_POLL]:
            others = sorted(self._cores.keys() - set(nodes)) if self._cores.keys() & nodes else []
            excluded = ",".join(others)
            for some in _chunks(alike[nodes]):
                ids = ",".join(map(self._job_files.owner, some))
                self._confined |= dict.fromkeys(some)
                if self._call(["scontrol", "update", f"JobId={ids}", f"ExcNodeList={excluded}"]):
                    self._confined |= dict.fromkeys(some, nodes)

    def _call(self, words: Sequence[str]) -> bool:
        """False if it is worth asking again."""
        try:
            with suppress(Refused, OSError):  # Most often, the job has begun meanwhile.
                call(words, self._job_files.folder)
        except Busy:
            return False
        return True


def _chunks(numbers: list[int]) -> list[list[int]]:
    return [numbers[at : at + _IDS_PER_CALL] for at in range(0, len(numbers), _IDS_PER_CALL)]
