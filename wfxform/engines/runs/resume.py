"""Decide which of an earlier run's tasks still count.

A task is stale when it has no entry, its recipe or a file that its command names has changed, or
an output is not as it was left. Staleness then spreads in two directions:

    down   to every descendant
    up     to the writers of a file that a stale task needs and cannot have as it was: one that
           cleanup removed, or that is written more than once
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from wfxform.engines.runs.files import Stamp
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.journal import Abandoned, Cleaned, Entry, Finished, Staged, last_stamps
from wfxform.engines.runs.named_files import first_change
from wfxform.model.workflow import TaskId

Look = Callable[[str], Stamp | None]


class Resumption(Struct, frozen=True):
    reused: Mapping[TaskId, Finished]
    kept: list[Entry]
    """The entries that still hold, in their order."""
    obsolete: set[str]
    """Files to remove from the working and output directories."""
    to_stage: list[str]


def resume(
    jobs: PreparedJobs, entries: Iterable[Entry], in_work: Look, in_output: Look
) -> Resumption:
    entries = list(entries)
    known = last_stamps(entries).keys()
    entries = [entry for entry in entries if not isinstance(entry, Abandoned)]
    finished = {entry.task: entry for entry in entries if isinstance(entry, Finished)}
    staged = {entry.file: entry for entry in entries if isinstance(entry, Staged)}
    cleaned = {entry.file for entry in entries if isinstance(entry, Cleaned)}
    left_as = last_stamps(entries)
    own = {task_id: job for task_id, job in jobs.by_id.items() if not job.task.is_added}
    writers: defaultdict[str, list[TaskId]] = defaultdict(list)
    for task_id, job in own.items():
        for use in job.task.outputs:
            writers[use.name].append(task_id)

    def is_nested(file: str) -> bool:
        """Inside a directory that is itself a workflow file, and is only ever replaced whole."""
        folder = file.rpartition("/")[0]
        return bool(folder) and (folder in writers or folder in jobs.sources or is_nested(folder))

    def holds(task_id: TaskId) -> bool:
        job, entry = own.get(task_id), finished.get(task_id)
        if not job or not entry or entry.recipe != job.recipe:
            return False
        if first_change(entry.named or {}, job.named):
            return False
        if any(is_nested(use.name) for use in job.task.outputs):
            return False
        return all(
            (not use.stage_out or in_output(use.name) == left_as[use.name])
            if use.name in cleaned
            else in_work(use.name) == left_as[use.name]
            for use in job.task.outputs
        )

    written_before = Counter(file for entry in finished.values() for file in entry.outputs)
    rewritten = {file for file, count in written_before.items() if count + (file in staged) > 1}
    rewritten.update(file for file, tasks in writers.items() if len(tasks) > 1)
    unavailable = cleaned | rewritten
    pending = [task_id for task_id in own.keys() | finished.keys() if not holds(task_id)]
    stale: set[TaskId] = set()
    while pending:
        task_id = pending.pop()
        if task_id in stale:
            continue
        stale.add(task_id)
        used = set(finished[task_id].outputs if task_id in finished else ())
        if task_id in own:
            task = own[task_id].task
            used.update(use.name for use in (*task.inputs, *task.outputs))
            pending += jobs.workflow.children[task_id]
        for file in used & unavailable:
            unavailable.remove(file)
            pending += writers.get(file, ())

    reused = {task: entry for task, entry in finished.items() if task not in stale}
    standing = {file for entry in reused.values() for file in entry.outputs}
    needed = {
        use.name
        for task_id, job in jobs.by_id.items()
        if (job.task.reducer or task_id) not in reused
        for use in job.task.inputs
    }
    to_stage = []
    for file, source in jobs.sources.items():
        earlier = staged.get(file)
        if file in standing:
            continue
        if earlier and earlier.source == source.stamp and file not in writers:
            is_there = file not in cleaned and in_work(file) == earlier.copy
            if is_there or (file in cleaned and file not in needed and not source.is_program):
                standing.add(file)
                continue
        to_stage.append(file)
    kept: list[Entry] = [
        entry
        for entry in entries
        if (entry.task in reused if isinstance(entry, Finished) else entry.file in standing)
    ]
    obsolete = {*known, *writers, *to_stage} - standing
    return Resumption(reused, kept, obsolete, to_stage)
