"""Keep the working directory, the output directory and the journal in step as tasks end."""

import logging
import os
from collections import Counter
from contextlib import closing, suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.runs import files
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.files import Stamp
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.journal import (
    Abandoned,
    Cleaned,
    Entry,
    Finished,
    Header,
    Journal,
    Staged,
    last_stamps,
    read_header,
    read_journal,
)
from wfxform.engines.runs.named_files import MOST_FILES, TOO_MANY, first_change
from wfxform.engines.runs.resume import resume
from wfxform.engines.runs.set_aside import set_aside
from wfxform.formats.trace import read_trace
from wfxform.model.errors import BadInput
from wfxform.model.text import printable
from wfxform.model.workflow import Task, TaskId

_MOST_CAUSES = 5


class MissingOutput(Exception):
    """Its one argument is the file's name."""


class Workspace:
    """Opening one decides what is reused; `stage_in` then makes the files agree."""

    def __init__(self, directory: RunDirectory, jobs: PreparedJobs, *, cleanup: bool) -> None:
        self._work, self._output = f"{directory.work}/", f"{directory.output}/"
        self._jobs = jobs
        self._cleanup = cleanup
        entries = _with_named_files(read_journal(directory.journal), jobs, directory.journal)
        _explain_changes(entries, jobs)
        self._resumption = resume(
            jobs,
            entries,
            lambda file: files.stamp(self._work + file),
            lambda file: files.stamp(self._output + file),
        )
        self.reused = self._resumption.reused
        own = [job.task for job in jobs.by_id.values() if not job.task.is_added]
        self._wanted = {use.name for task in own for use in task.outputs if use.stage_out}
        header = Header(tasks=len(own), workflow=_identity(jobs))
        is_same_workflow = read_header(directory.journal).workflow == header.workflow
        self._clear(directory, entries, is_same_workflow)
        directory.submission.unlink(missing_ok=True)
        self._journal = Journal(directory.journal, self._resumption.kept, header)
        self._unfinished: set[str] = set()
        to_run = [task for task in own if task.id not in self.reused]
        self._read = {use.name for task in own for use in task.inputs}
        self._writers_left = Counter(use.name for task in to_run for use in task.outputs)
        self._users_left = Counter(file for task in to_run for file in _files_of(task))

    def stage_in(self) -> None:
        for file in self._resumption.to_stage:
            source, target = self._jobs.sources[file], self._work + file
            files.copy(source.path, target)
            if source.is_program:
                os.chmod(target, os.stat(target).st_mode | 0o555)
            self._journal.append(Staged(file, source.stamp, files.stamp(target)))
        # An early run lists the directory before its producers begin, so all folders come first.
        for folder in {os.path.dirname(file) for file in self._writers_left}:
            os.makedirs(self._work + folder, exist_ok=True)
        for file in self._wanted - self._writers_left.keys():
            stamp = files.stamp(self._work + file)
            if stamp and stamp != files.stamp(self._output + file):
                self._deliver(file)

    def clear_outputs(self, task: Task) -> None:
        """So that a failed attempt's leavings cannot pass for the next one's result."""
        inputs = {use.name for use in task.inputs}
        self._unfinished.update(use.name for use in task.outputs)
        for use in task.outputs:
            if use.name not in inputs:
                files.remove(self._work + use.name)

    def collect(self, task: Task) -> dict[str, Stamp | None]:
        """Stamp and stage out what a task wrote. Raises MissingOutput or OSError."""
        stamps = {use.name: files.stamp(self._work + use.name) for use in task.outputs}
        for use in task.outputs:
            if not stamps[use.name] and not use.optional:
                raise MissingOutput(use.name)
        for file, stamp in stamps.items():
            if stamp and file in self._wanted and self._writers_left[file] == 1:
                self._deliver(file)
        self._writers_left.subtract(stamps.keys())
        return stamps

    def commit(self, task: Task, entry: Finished) -> None:
        self._journal.append(entry)
        self._unfinished -= entry.outputs.keys()
        if not self._cleanup:
            return
        for file in _files_of(task):
            self._users_left[file] -= 1
            source = self._jobs.sources.get(file)
            if not self._users_left[file] and not (source and source.is_program):
                self._journal.append(Cleaned(file))
                files.remove(self._work + file)

    def close(self) -> None:
        """Once no task runs any more."""
        with closing(self._journal):
            for file in sorted(self._unfinished):
                if stamp := files.stamp(self._work + file):
                    self._journal.append(Abandoned(file, stamp))

    def _clear(self, directory: RunDirectory, entries: list[Entry], is_same_workflow: bool) -> None:
        """Remove what is obsolete, if it is as a run left it and no result is lost with it."""
        left_as, obsolete = last_stamps(entries), self._resumption.obsolete
        writers = {f: e.task for e in entries if isinstance(e, Finished) for f in e.outputs}
        to_write = {
            (task_id, use.name)
            for task_id, job in self._jobs.by_id.items()
            for use in job.task.outputs
        }
        kept = []
        # A folder is as it was staged only when the outputs inside it have gone.
        for file in sorted(obsolete | self._wanted, reverse=True):
            is_remade = is_same_workflow and (writers.get(file), file) in to_write
            for folder in (self._work, self._output) if file in obsolete else (self._output,):
                if not os.path.lexists(path := folder + file):
                    continue
                is_result = file in writers and (folder == self._output or not is_same_workflow)
                is_changed = file not in left_as or files.stamp(path) != left_as[file]
                if is_changed or (file in obsolete and is_result and not is_remade):
                    kept.append(path)
                elif file in obsolete:
                    files.remove(path)
        if directory.trace.exists() and (
            (kept and not is_same_workflow) or not _is_trace(directory.trace)
        ):
            kept.append(str(directory.trace))
        set_aside(directory, kept)
        tasks = (job.task for job in self._jobs.by_id.values())
        if not all(task.is_added or task.id in self.reused for task in tasks):
            directory.trace.unlink(missing_ok=True)

    def _deliver(self, file: str) -> None:
        deliver = files.copy if file in self._read else files.link_or_copy
        deliver(self._work + file, self._output + file)


def _is_trace(path: Path) -> bool:
    with suppress(BadInput):
        return bool(read_trace(path))
    return False


def _identity(jobs: PreparedJobs) -> str:
    """Other samples, which come from another folder, make it another workflow."""
    file = jobs.workflow.source and os.path.realpath(jobs.workflow.source)
    folders = sorted({os.path.dirname(os.path.abspath(s.path)) for s in jobs.sources.values()})
    return blake2b(ascii((jobs.workflow.name, file, folders)).encode(), digest_size=16).hexdigest()


def _with_named_files(entries: list[Entry], jobs: PreparedJobs, journal: Path) -> list[Entry]:
    """A named file that an entry lacks may be the task's own work, unless it is newer than the
    journal.
    """

    def completed(entry: Entry) -> Entry:
        if not isinstance(entry, Finished) or entry.task not in jobs.by_id:
            return entry
        new = {
            path: stamp if jobs.named_files.changed_ns(path) <= written_ns else ""
            for path, stamp in jobs.by_id[entry.task].named.items()
        }
        return replace(entry, named=new | (entry.named or {}))

    written_ns = journal.stat().st_mtime_ns if entries else 0
    return list(map(completed, entries))


def _explain_changes(entries: list[Entry], jobs: PreparedJobs) -> None:
    """The user cannot see these causes in the workflow."""
    tasks: dict[str, list[TaskId]] = {}
    for entry in entries:
        if not isinstance(entry, Finished) or not (job := jobs.by_id.get(entry.task)):
            continue
        if job.recipe == entry.recipe and (path := first_change(entry.named or {}, job.named)):
            why = "has changed"
            if job.named.get(path) == TOO_MANY:
                why = f"holds over {MOST_FILES:,} files, too many to check"
            tasks.setdefault(f"{printable(path)}, which {why}", []).append(entry.task)
    for cause, ids in islice(tasks.items(), _MOST_CAUSES):
        who = printable(ids[0]) + (f" and {len(ids) - 1:,} more" if len(ids) > 1 else "")
        logging.getLogger(__name__).warning("Running %s again: the command names %s.", who, cause)


def _files_of(task: Task) -> set[str]:
    return {use.name for use in (*task.inputs, *task.outputs)}
