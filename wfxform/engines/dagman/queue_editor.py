"""Steer HTCondor's waiting jobs.

A job's rank is a soft preference for hosts. It is edited in the queue, and in the submit files
that DAGMan has yet to read. The order is the jobs' secondary priority.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport
from wfxform.engines.batch.queue_editor import QueueEditor, chunks
from wfxform.engines.batch.scheduler import QueueStatus
from wfxform.engines.batch.submission import Submission
from wfxform.engines.dagman import labels as condor
from wfxform.engines.dagman.scheduler import dag_files
from wfxform.formats.atomic import write_atomically
from wfxform.model.labels import Labels, Steering

# The schedd keeps its sorted queue until one of a few attributes is set. A secondary priority is
# not among them, but this one is, and it is false for our jobs anyway.
_SORT_AGAIN = "IsNoopJob=false"


class CondorEditor(QueueEditor):
    def __init__(
        self, submission: Submission, job_files: JobFiles, cores: Mapping[str, int]
    ) -> None:
        super().__init__(submission, job_files, cores)
        self._ranks: dict[str, str] = {}
        self._written: dict[str, str] = {}

    def place(
        self, labels: Labels | None, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        if not labels:
            return
        submission, folder = self._submission, Path(self._job_files.folder, "engine")
        ranks = {name: condor.rank(labels.preference(name), True) for name in labels.tasks}
        changed: defaultdict[str, list[int]] = defaultdict(list)
        for name, rank in ranks.items():
            if rank != self._ranks.get(name):
                changed[rank].append(condor.type_mark(name))
        if not changed:
            return
        steered = replace(submission, steering=Steering(labels, by_host=True))
        for name, text in dag_files(steered).items():
            if name.endswith(".sub") and text != self._written.get(name):
                write_atomically(folder / name, text.encode(errors="surrogateescape"))
                self._written[name] = text
        ours = f'WfxformRun == "{submission.token}" && JobStatus == 1'
        for rank, marks in changed.items():
            for some in chunks(marks):
                which = f"{ours} && member({condor.TYPE}, {{{','.join(map(str, some))}}})"
                self._call(["condor_qedit", "-constraint", which, condor.RANK, rank])
        self._ranks = ranks

    def keep_to(
        self, steering: Steering, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        """The submit files say it all."""

    def reorder(self, numbers: Sequence[int], place: int) -> bool:
        listed = ",".join(map(str, numbers))
        which = f'WfxformRun == "{self._submission.token}" && member(WfxformJob, {{{listed}}})'
        turn = f"{condor.TURN}={-place}"
        return self._call(["condor_qedit", "-constraint", which, turn, _SORT_AGAIN])

    def release(self) -> None:
        """A rank keeps no job from a node."""
