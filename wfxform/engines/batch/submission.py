"""One handing-over of a workflow to an engine: all that a client needs to come back to it."""

import os
import secrets
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec import Struct

import wfxform
import wfxform_wrapper
from wfxform.engines.batch.job_files import FOLDERS, JobFiles
from wfxform.engines.batch.plan import BatchJob, plan_jobs, removable
from wfxform.engines.batch.system import system_of
from wfxform.engines.runs.directory import Logs, RunDirectory
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.journal import Finished
from wfxform.engines.runs.options import RunOptions
from wfxform.formats.atomic import write_atomically
from wfxform.formats.versions import Versioned, check_version
from wfxform.model.errors import BadInput
from wfxform.model.labels import Steering
from wfxform.model.workflow import TaskId

SUBMISSION_VERSION = 1
_WORKER, _WORKER_SCRIPT = "wfxform.engines.batch.worker", "engine/job.sh"


class Submission(Struct, frozen=True, kw_only=True):
    version: int = SUBMISSION_VERSION
    engine: str
    token: str
    """Tells this submission's jobs from all others in the queue."""
    request: str
    """A digest of the workflow and the options, by which a second `run` knows that it is its."""
    site_options: tuple[str, ...] = ()
    steering: Steering | None = None
    learns: bool = False
    """Whether a client will edit the jobs' preferences as it learns."""
    by_task: bool = False
    """Whether labels are by task, as a forecast's are, and not by type."""
    workflow: str
    jobs: tuple[BatchJob, ...]
    parents: Mapping[TaskId, tuple[TaskId, ...]]
    releases: tuple[BatchJob, ...] = ()
    """Never submitted. They are in the trace, as under the local executor."""
    reused: tuple[TaskId, ...] = ()
    removable: Mapping[str, list[TaskId]] = {}

    def labelled_as(self, job: BatchJob) -> str:
        return (job.reducer or job.task) if self.by_task else job.labelled_as


def request_of(jobs: PreparedJobs, options: RunOptions) -> str:
    recipes = sorted((task, job.recipe, job.wrapper_words) for task, job in jobs.by_id.items())
    choices = (options.on, options.site_options, options.retries, options.gate, options.cleanup)
    return blake2b(ascii((recipes, choices)).encode(), digest_size=16).hexdigest()


def create(
    jobs: PreparedJobs,
    reused: Mapping[TaskId, Finished],
    directory: RunDirectory,
    options: RunOptions,
) -> tuple[Submission, JobFiles]:
    """Write everything, and only then make it the directory's current submission."""
    planned = plan_jobs(jobs, reused, directory, options, Logs(directory.logs))
    started = {job.reducer for job, _ in planned if job.role == "start"}
    submission = Submission(
        engine=options.on,
        token=secrets.token_hex(5),
        request=request_of(jobs, options),
        site_options=options.site_options,
        steering=options.steering,
        learns=options.learns_from is not None,
        by_task=options.strategy == "predictive",
        workflow=jobs.workflow.name,
        jobs=tuple(job for job, _ in planned),
        parents=dict(jobs.workflow.parents),
        releases=tuple(
            BatchJob(task=task.id, name=task.name, role="release", reducer=task.reducer, cores=0)
            for task in jobs.workflow.tasks.values()
            if task.role == "release" and task.reducer in started
        ),
        reused=tuple(reused),
        removable=removable(jobs) if options.cleanup else {},
    )
    folder = directory.submission.with_name(f"{options.on}-{submission.token}")
    folder.mkdir(0o700)
    for name in FOLDERS:
        (folder / name).mkdir()
    job_files = JobFiles(str(folder))
    for number, (_, order) in enumerate(planned):
        job_files.write(f"orders/{number}", order)
    if (stored := system_of(options.on).environment_to_store(jobs.environment)) is not None:
        job_files.write("environment", stored)
    _write_worker_script(folder)
    job_files.write("submission", submission)
    directory.submission.symlink_to(folder.name)
    return submission, job_files


def current(directory: RunDirectory) -> tuple[Submission, JobFiles] | None:
    """The directory's latest submission, unless a local run has come after it."""
    if not directory.submission.exists():
        return None
    job_files = JobFiles(os.path.realpath(directory.submission))
    if header := job_files.read("submission", Versioned):
        check_version(header.version, SUBMISSION_VERSION, "submission", directory.submission)
    submission = job_files.read("submission", Submission)
    if not submission:
        raise BadInput(
            "is damaged. Remove its jobs with the engine's own command, then delete this link.",
            directory.submission,
        )
    return submission, job_files


def renew_worker_script(job_files: JobFiles) -> None:
    """Jobs that an earlier version queued would look for the worker where it no longer is."""
    folder = Path(job_files.folder)
    with suppress(OSError, BadInput):  # Another user's run.
        if _WORKER.encode() not in (folder / _WORKER_SCRIPT).read_bytes():
            _write_worker_script(folder)


def _write_worker_script(folder: Path) -> None:
    """It runs this very installation, whatever the worker's PATH and PYTHONPATH. Engines hand it
    to /bin/sh, since a scratch filesystem may be mounted noexec.
    """
    packages = (wfxform, wfxform_wrapper, msgspec)
    roots = [*dict.fromkeys(os.path.dirname(package.__path__[0]) for package in packages)]
    code = f"import sys; sys.path += {roots!a}; from {_WORKER} import main; main()"
    command = shlex.join([sys.executable, "-I", "-S", "-c", code, str(folder)])
    write_atomically(folder / _WORKER_SCRIPT, os.fsencode(f'exec {command} "$@"\n'))
