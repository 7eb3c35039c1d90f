"""Steer Slurm's waiting jobs.

Slurm has no soft preference for hosts. So a job is kept from the other nodes while it waits for
its parents, and gets them back as soon as it waits for a slot instead. The order is niceness.
"""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from wfxform.engines.batch.job_files import JobFiles, JobReport
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.queue_editor import CALLS_PER_POLL, QueueEditor, chunks
from wfxform.engines.batch.scheduler import Busy, QueueStatus
from wfxform.engines.batch.submission import Submission
from wfxform.engines.slurm.commands import cluster_of, environment_for
from wfxform.engines.slurm.job_options import slurm_site_options
from wfxform.engines.slurm.labels import added, last_value
from wfxform.model.labels import Labels, Steering

_NODE_CHOICES = (("--exclude", "-x"), ("--nodelist", "-w"), ("--constraint", "-C"))


def _chooses_nodes(submission: Submission) -> bool:
    """With such a site option, our exclusions could leave a job no node at all."""
    site = slurm_site_options(submission.site_options)
    return any(last_value(site, *option) for option in _NODE_CHOICES)


def first_exclusions(submission: Submission, job: BatchJob) -> list[str]:
    """As sbatch options, since a forecast's first jobs and early runs begin before any edit."""
    steering = submission.steering
    if not steering or _chooses_nodes(submission):
        return []
    is_steered_by_edits = steering.by_host and not steering.require
    if not (submission.by_task or (job.role == "start" and is_steered_by_edits)):
        return []
    return added(replace(steering, require=True), submission.labelled_as(job), [])


class SlurmEditor(QueueEditor):
    def __init__(
        self, submission: Submission, job_files: JobFiles, cores: Mapping[str, int]
    ) -> None:
        super().__init__(submission, job_files, cores)
        self._ready: set[int] = set()
        self._confined: dict[int, tuple[str, ...] | None] = {}
        """None where an edit was not answered, and so may or may not have been made."""
        for number, job in enumerate(submission.jobs):
            if submission.steering and first_exclusions(submission, job):
                best = submission.steering.labels.preference(submission.labelled_as(job))[0]
                self._confined[number] = best.nodes
        self._chance = random.Random(submission.token)

    def keep_to(
        self, steering: Steering, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        if steering.by_host and not steering.require:
            self.place(steering.labels, done, queue)

    def reorder(self, numbers: Sequence[int], place: int) -> bool:
        stated = last_value(slurm_site_options(self._submission.site_options), "--nice") or ""
        nice = place + (int(stated) if re.fullmatch(r"-?[0-9]{1,9}", stated) else 0)
        return self._update(numbers, f"Nice={nice}")

    def release(self) -> None:
        over = self._job_files.numbers("begun")
        kept = [number for number, to in self._confined.items() if to != () and number not in over]
        self._confine(dict.fromkeys(kept, ()))
        if any(self._confined[number] is None for number in kept):
            raise Busy("scontrol gave no answer")

    def place(
        self, labels: Labels | None, done: Mapping[int, JobReport], queue: QueueStatus
    ) -> None:
        if _chooses_nodes(self._submission):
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
            awaits_producers = bool(labels) and job.role == "start" and reason == "Dependency"
            if awaits_producers or not all(parent in done for parent in job.after):
                if labels:
                    wanted[number] = best(self._submission.labelled_as(job), job.cores)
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
        for nodes in sorted(alike, key=bool)[:CALLS_PER_POLL]:
            others = sorted(self._cores.keys() - set(nodes)) if self._cores.keys() & nodes else []
            excluded = ",".join(others)
            for some in chunks(alike[nodes]):
                self._confined |= dict.fromkeys(some)
                if self._update(some, f"ExcNodeList={excluded}"):
                    self._confined |= dict.fromkeys(some, nodes)

    def _update(self, numbers: Sequence[int], change: str) -> bool:
        ids = ",".join(map(self._job_files.owner, numbers))
        environment = environment_for("scontrol", cluster_of(self._job_files))
        return self._call(["scontrol", "update", f"JobId={ids}", change], environment)
