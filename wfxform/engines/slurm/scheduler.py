"""Slurm: one batch job for each task, tied by dependencies.

A submission that times out may have been accepted, even later. So the queue is searched by name
before another try, and of two jobs for one task only its owner in the job files does anything.
"""

import os
import re
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.scheduler import QueueStatus, Refused, call, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.slurm.job_options import sbatch_options
from wfxform.engines.slurm.labels import added
from wfxform_wrapper.templates import fill

_OVER = frozenset(
    """BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED
    TIMEOUT""".split()
)
# These would hide jobs from a poll, spare them from a cancellation, or multiply them.
_MISLEADING_VARIABLES = ("SQUEUE_", "SCANCEL_", "SBATCH_ARRAY_INX=", "SBATCH_WAIT=")
_IDS_PER_CALL = 2000
_FULL_QUEUE_PAUSE_S = 5.0


class _Row(NamedTuple):
    number: int
    id: str
    state: str
    reason: str


class Slurm:
    def __init__(self, submission: Submission, job_files: JobFiles) -> None:
        self._submission, self._job_files = submission, job_files
        self._prefix = f"wfx{submission.token}-"
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not f"{name}=".startswith(_MISLEADING_VARIABLES)
        }
        jobs = enumerate(submission.jobs)
        self._finishes = {job.reducer: number for number, job in jobs if job.role == "finish"}
        self._ids: dict[int, str] = {}
        self._succeeded: set[int] = set()
        self._doomed: set[int] = set()
        self._has_live_jobs = False
        self._must_look = True

    def submit(self, is_wanted: Callable[[], bool]) -> None:
        for number in range(len(self._submission.jobs)):
            while is_wanted() and not patiently(partial(self._try, number)):
                time.sleep(_FULL_QUEUE_PAUSE_S)
            if number not in self._ids and number not in self._doomed:
                return

    def poll(self) -> QueueStatus:
        rows, jobs = self._rows(), self._submission.jobs
        return QueueStatus(
            any(row.state not in _OVER and jobs[row.number].role != "start" for row in rows),
            {row.number: row.reason for row in rows if row.state == "PENDING"},
            {
                row.number: f"Slurm job {row.id} is {row.state}"
                for row in rows
                if row.state in _OVER
            },
        )

    def cancel(self, *, only_starts: bool = False) -> None:
        jobs = self._submission.jobs
        live = (row for row in reversed(self._rows()) if row.state not in _OVER)
        ids = [row.id for row in live if not only_starts or jobs[row.number].role == "start"]
        for first in range(0, len(ids), _IDS_PER_CALL):
            with suppress(Refused):  # One has ended meanwhile.
                self._call(["scancel", "--quiet", *ids[first : first + _IDS_PER_CALL]])

    def _try(self, number: int) -> bool:
        """False if the site's limit on queued jobs is reached, and ours will make room."""
        is_fresh = self._must_look
        if is_fresh:
            self._catch_up()
        self._must_look = True
        try:
            self._submit(number)
        except Refused as error:
            is_full = "MaxSubmitJob" in str(error)
            if not is_fresh and (is_full or "dependency problem" in str(error)):
                return self._try(number)
            if is_full and self._has_live_jobs:
                return False
            raise
        self._must_look = False
        return True

    def _catch_up(self) -> None:
        """Learn what has been submitted, and which jobs can no longer be depended on.

        Slurm forgets a job minutes after its end, and then refuses or ignores a dependency on it.
        """
        # Owners first: one that is then missing from the queue is over, not newly accepted.
        for number in self._job_files.numbers("owners") - self._ids.keys():
            self._ids[number] = self._job_files.owner(number)
        rows = self._rows()
        for row in rows:
            if row.number not in self._ids:
                self._ids[row.number] = self._job_files.own(row.number, row.id)
        live = {row.id for row in rows if row.state not in _OVER}
        self._has_live_jobs = bool(live)
        for number, job_id in self._ids.items():
            if job_id not in live and number not in self._succeeded:
                (self._succeeded if self._job_files.has_succeeded(number) else self._doomed).add(
                    number
                )

    def _submit(self, number: int) -> None:
        job = self._submission.jobs[number]
        if number in self._ids:
            return
        is_too_late = job.role == "start" and self._job_files.report(self._finishes[job.reducer])
        if is_too_late or self._doomed.intersection((*job.after, *job.after_begun)):
            self._doomed.add(number)
            return
        label = re.sub(r"[^A-Za-z0-9_.-]", "_", job.task)[:60]
        options = sbatch_options(job, self._submission.site_options)
        steering = self._submission.steering
        labels = added(steering, job.labelled_as, options) if steering else []
        words = [
            "sbatch",
            *options,
            f"--job-name={self._prefix}{number}-{label}",
            f"--output={number}.log",
            "--open-mode=append",
            "--kill-on-invalid-dep=yes",
            "--parsable",
        ]
        try:
            answer = self._call([*words, *labels], self._script(number))
        except Refused:
            if not labels or (steering and steering.require):
                raise
            # sbatch refuses a job that could never run on the nodes that it only prefers.
            answer = self._call(words, self._script(number))
        # A site's filter may print before it.
        if not (ids := re.findall(r"^(\d+)(?:;\S+)?$", answer, re.MULTILINE)):
            raise Refused(f"sbatch gave no job id, but {answer.strip()[:200]!r}")
        self._ids[number] = self._job_files.own(number, ids[-1])

    def _script(self, number: int) -> str:
        """Dependencies are in the script, since a reducer's may be too long for an argument."""
        job = self._submission.jobs[number]
        conditions = [
            ":".join((kind, *ids))
            for kind, numbers in (("afterok", job.after), ("after", job.after_begun))
            if (ids := [self._ids[other] for other in numbers if other not in self._succeeded])
        ]
        dependency = f"#SBATCH --dependency={','.join(conditions)}" if conditions else ""
        worker = shlex.quote(f"{self._job_files.folder}/engine/job.sh")
        return fill(__name__, "job.sbatch", dependency=dependency, worker=worker, number=number)

    def _rows(self) -> list[_Row]:
        words = ["squeue", "--noheader", "--all", "--states=all", f"--user={os.getuid()}"]
        answer = self._call([*words, "--format=%j|%i|%T|%r"])
        found = re.findall(rf"^{self._prefix}(\d+)-[^|]*\|(\d+)\|(\w+)\|(.*)$", answer, re.M)
        return sorted(_Row(int(number), *rest) for number, *rest in found)

    def _call(self, words: list[str], stdin: str = "") -> str:
        return call(words, f"{self._job_files.folder}/engine", stdin, self._environment)
