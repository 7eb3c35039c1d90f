"""Slurm: a batch job or an element of a job array for each task, tied by dependencies.

A submission that times out may have been accepted, even later. So the queue is searched by name
before another try, and of two jobs for one task only its owner in the job files does anything.
"""

import os
import re
import secrets
import shlex
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.scheduler import QueueStatus, Refused, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.slurm.arrays import LARGEST, plan_arrays
from wfxform.engines.slurm.commands import call_slurm, cluster_of
from wfxform.engines.slurm.job_options import sbatch_options
from wfxform.engines.slurm.labels import added
from wfxform.engines.slurm.queue_editor import first_exclusions
from wfxform_wrapper.templates import fill

_OVER = frozenset(
    """BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED
    TIMEOUT""".split()
)
# Of a user, an account, an association, a QOS or a group of these, or of the whole cluster.
_SUBMIT_LIMIT = re.compile(r"\w*(?:Max|Grp)SubmitJob\w*|MaxJobCount")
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
        self._cluster = cluster_of(job_files)
        jobs = enumerate(submission.jobs)
        self._finishes = {job.reducer: number for number, job in jobs if job.role == "finish"}
        self._ids: dict[int, str] = {}
        self._owned: defaultdict[str, set[int]] = defaultdict(set)
        """By the id of a job, or of a whole array."""
        self._elements = cache(lambda name: job_files.read(f"engine/{name}", list[int]) or [])
        self._succeeded: set[int] = set()
        self._doomed: set[int] = set()
        self._live_count = 0
        self._largest = self._room = LARGEST
        """The elements that the site allows in an array, and that its limits may have room for."""
        self._must_look = True

    def submit(self, is_wanted: Callable[[str], bool]) -> None:
        def needs(job: BatchJob) -> object:
            label = self._submission.steering and job.labelled_as
            return job.cores, job.memory_bytes, label, *first_exclusions(self._submission, job)

        self._job_files.write("cluster", self._cluster)
        for numbers in plan_arrays(self._submission.jobs, needs):
            limit = ""
            while any(n not in self._ids and n not in self._doomed for n in numbers):
                if not is_wanted(limit):
                    return
                if limit := patiently(partial(self._try, numbers)):
                    time.sleep(_FULL_QUEUE_PAUSE_S)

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
        unwanted = (row for row in live if not only_starts or jobs[row.number].role == "start")
        ids = list(dict.fromkeys(_whole(row.id) for row in unwanted))
        for first in range(0, len(ids), _IDS_PER_CALL):
            with suppress(Refused):  # One has ended meanwhile.
                self._call(["scancel", "--quiet", *ids[first : first + _IDS_PER_CALL]])

    def _try(self, numbers: Sequence[int]) -> str:
        """Submit some of these. Returns the limit on queued jobs, if one must be waited out."""
        is_fresh = self._must_look
        if is_fresh:
            self._catch_up()
        self._doomed.update(n for n in numbers if n not in self._ids and self._is_useless(n))
        left = [n for n in numbers if n not in self._ids and n not in self._doomed]
        if not (some := left[: min(self._room, self._largest)]):
            return ""
        self._must_look = True
        try:
            self._submit(some)
        except Refused as error:
            limit = _SUBMIT_LIMIT.search(str(error))
            if not is_fresh and "dependency problem" in str(error):
                return ""
            if limit and not is_fresh:
                self._catch_up()
            if not limit and len(some) > 1:  # Sites limit or forbid arrays, in words of their own.
                self._largest = len(some) // 2
            elif len(some) > max(self._live_count // 2, 1):  # Each element counts as a job.
                self._room = len(some) // 2
            elif limit and self._ids:  # It has let a job of ours in, so it will again.
                return limit[0]
            else:
                raise
        else:
            self._room = min(2 * self._room, LARGEST)
            self._must_look = False
        return ""

    def _is_useless(self, number: int) -> bool:
        job = self._submission.jobs[number]
        is_too_late = job.role == "start" and self._job_files.report(self._finishes[job.reducer])
        return bool(is_too_late) or not self._doomed.isdisjoint((*job.after, *job.after_begun))

    def _catch_up(self) -> None:
        """Learn what has been submitted, and which jobs can no longer be depended on.

        Slurm forgets a job minutes after its end, and then refuses or ignores a dependency on it.
        """
        # Owners first: one that is then missing from the queue is over, not newly accepted.
        for number in self._job_files.numbers("owners") - self._ids.keys():
            self._own(number, self._job_files.owner(number))
        rows = self._rows()
        for row in rows:
            if row.number not in self._ids:
                self._own(row.number, row.id)
        live = {row.id for row in rows if row.state not in _OVER}
        self._live_count = len(live)
        for number, job_id in self._ids.items():
            if job_id not in live and number not in self._succeeded:
                (self._succeeded if self._job_files.has_succeeded(number) else self._doomed).add(
                    number
                )

    def _own(self, number: int, job_id: str) -> None:
        self._ids[number] = self._job_files.own(number, job_id)
        self._owned[_whole(self._ids[number])].add(number)

    def _submit(self, numbers: Sequence[int]) -> None:
        job, is_array = self._submission.jobs[numbers[0]], len(numbers) > 1
        name = f"array{secrets.token_hex(6)}" if is_array else str(numbers[0])
        if is_array:
            self._job_files.write(f"engine/{name}", numbers)
        label = re.sub(r"[^A-Za-z0-9_.-]", "_", job.name if is_array else job.task)[:60]
        options = sbatch_options(job, self._submission.site_options)
        steering = self._submission.steering
        labels = added(steering, job.labelled_as, options) if steering else []
        labels += first_exclusions(self._submission, job)
        words = [
            "sbatch",
            *options,
            *[f"--array=0-{len(numbers) - 1}"] * is_array,
            f"--job-name={self._prefix}{name}-{label}",
            f"--output={name}.log",
            "--open-mode=append",
            "--kill-on-invalid-dep=yes",
            "--parsable",
        ]
        # Dependencies are in the script, since a reducer's may be too long for an argument.
        script = fill(
            __name__,
            "array.sbatch" if is_array else "job.sbatch",
            dependency=self._dependency(numbers),
            worker=shlex.quote(f"{self._job_files.folder}/engine/job.sh"),
            numbers=" ".join(map(str, numbers)),
        )
        try:
            answer = self._call([*words, *labels], script)
        except Refused as error:
            if not labels or (steering and steering.require) or _SUBMIT_LIMIT.search(str(error)):
                raise
            # sbatch refuses a job that could never run on the nodes that it only prefers.
            answer = self._call(words, script)
        # A site's filter may print before it.
        if not (ids := re.findall(r"^(\d+)(?:;\S+)?$", answer, re.MULTILINE)):
            raise Refused(f"sbatch gave no job id, but {answer.strip()[:200]!r}")
        for index, number in enumerate(numbers):
            self._own(number, f"{ids[-1]}_{index}" if is_array else ids[-1])

    def _dependency(self, numbers: Sequence[int]) -> str:
        """A parent of only some elements need not succeed: each worker checks its own."""
        jobs = [self._submission.jobs[number] for number in numbers]
        parents = [set(after) for after in {job.after for job in jobs}]
        of_all = set.intersection(*parents)
        awaited = {
            "afterok": of_all,
            "afterany": set.union(*parents) - of_all,
            "after": {number for job in jobs for number in job.after_begun},
        }
        conditions = [
            ":".join((kind, *ids))
            for kind, some in awaited.items()
            if (ids := self._ids_of(some - self._succeeded))
        ]
        return f"#SBATCH --dependency={','.join(conditions)}" if conditions else ""

    def _ids_of(self, numbers: set[int]) -> list[str]:
        """An array's own id stands for all its elements."""
        ids = [self._ids[number] for number in sorted(numbers)]
        whole = {a for a in set(map(_whole, ids)) if self._owned[a] - self._succeeded <= numbers}
        return list(dict.fromkeys(_whole(i) if _whole(i) in whole else i for i in ids))

    def _rows(self) -> list[_Row]:
        words = ["squeue", "--noheader", "--all", "--array", "--states=all"]
        answer = self._call([*words, f"--user={os.getuid()}", "--format=%j|%i|%T|%r"])
        row = rf"^{self._prefix}(\w+)-[^|]*\|(\d+(?:_(\d+))?)\|(\w+)\|(.*)$"
        return sorted(
            _Row(number, job_id, state, reason)
            for name, job_id, index, state, reason in re.findall(row, answer, re.MULTILINE)
            for number in self._numbers(name, index)
        )

    def _numbers(self, name: str, index: str) -> Iterable[int]:
        if name.isdecimal():
            return [int(name)]
        return self._elements(name)[int(index) : int(index) + 1] if index else ()

    def _call(self, words: list[str], stdin: str = "") -> str:
        return call_slurm(words, f"{self._job_files.folder}/engine", self._cluster, stdin)


def _whole(job_id: str) -> str:
    return job_id.partition("_")[0]
