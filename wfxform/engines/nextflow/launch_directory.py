"""The directory in which `nextflow run` was called, as a record with the true edges.

Its last run's trace, or else its log, gives the tasks and their times. Each task's directory says
what was staged into it, and so which other tasks it waited for.
"""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.nextflow.adoptions import (
    read_adoptions,
    with_early_runs,
    with_prediction,
    with_usage,
)
from wfxform.engines.nextflow.last_run import LastRun, find_last_run
from wfxform.engines.nextflow.log_events import directory_of
from wfxform.engines.nextflow.run_log import read_run_log
from wfxform.engines.nextflow.staging import add_staged_files
from wfxform.engines.nextflow.trace import add_derived_edges, add_tasks, record_of_rows
from wfxform.engines.nextflow.trace_table import DONE, TraceRow
from wfxform.formats.assembly import Assembly
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform_wrapper.engines.nextflow.task_files import RUNNER, TaskFiles, read_task

KIND = "nextflow-run"
_CPUS = re.compile(r"^#SBATCH -c (\d+)$", re.M)
_REALTIME = re.compile(rb"^realtime=(\d+)$", re.M)
# A copy writes a task's files at one moment. In a run they span a part of its time at the least.
_LEAST_SPAN_S, _LEAST_SHARE = 0.005, 0.02


class FinishedTask(Struct, frozen=True):
    directory: str
    files: TaskFiles
    is_cached: bool


def is_launch_directory(path: Path) -> bool:
    return any(map(os.path.exists, (path / ".nextflow.log", path / ".nextflow" / "history")))


def finished_tasks(launch: Path, notes: list[str] | None = None) -> list[FinishedTask]:
    """Those of the last run whose scripts are still there. `notes` is told which run that is."""
    run = find_last_run(launch)
    if notes is not None:
        notes += run.notes
    return list(_read_tasks(launch, run)[0].values())


def read_launch_directory(launch: Path, dag: Path | None = None) -> Record:
    """`dag`, or one that lies in `launch`, adds the edges that no staged file shows."""
    run, assembly = find_last_run(launch), Assembly(launch)
    tasks, gone = _read_tasks(launch, run)
    if gone:
        raise _gone(launch, run, f"the directories of {gone:,} of its tasks are")
    assembly.skipped.update(run.skipped)
    assembly.notes += run.notes
    if run.log and run.log.stored:
        assembly.skipped["task whose outputs storeDir already held"] = run.log.stored
    if run.log and not run.log.is_over:
        assembly.notes.append("The log shows no end of the run. This is the part that is done.")
    adoptions = read_adoptions(launch, run)
    if run.is_stub:
        assembly.notes.append("The times of stubs are left out.")
        rows = [_without_times(row) for row in run.rows]
    else:
        timed = _with_times(run.rows, tasks, launch)
        rows = [with_usage(row, adoptions.get(row.short_hash)) for row in timed]
    # A line break in a tag takes the name out of the log's line.
    rows = [
        replace(r, process=tasks[r.short_hash].files.process) if r.short_hash in tasks else r
        for r in rows
    ]
    done = add_tasks(rows, assembly, by_hash=True)
    scripts = {id_: tasks[row.short_hash] for id_, row in done.items() if row.short_hash in tasks}
    for task_id, task in scripts.items():
        cpus, stated = _CPUS.search(task.files.runner), assembly.tasks[task_id]
        cores, obstacle = int(cpus[1]) if cpus else stated.cores, task.files.obstacle() or None
        assembly.tasks[task_id] = replace(
            stated, cores=cores, unsplittable=obstacle, ran_in_container=bool(task.files.container)
        )
    for task_id in done.keys() - scripts.keys():
        native = "it is Groovy code (`exec`), not a script"
        assembly.tasks[task_id] = replace(assembly.tasks[task_id], unsplittable=native)
    linked = add_staged_files(done, {id_: task.files for id_, task in scripts.items()}, assembly)
    if not add_derived_edges(done, dag, run.trace or launch / "trace", assembly, linked):
        assembly.notes.append(
            "Edges are the files staged into each task. Pass --dag to add those of values, "
            "collectFile and `exec` tasks."
        )
    record = record_of_rows(KIND, launch.resolve().name, rows, done, assembly)
    is_cut_short = bool(run.log and run.log.is_cut_short)
    record = replace(with_early_runs(record, done, adoptions), is_cut_short=is_cut_short)
    if not all(task.files.is_local for task in tasks.values()):
        record = replace(record, early_slot="deferred")
    elif cpus_here := run.log.local_cpus if run.log else None:
        name = record.machines[0].name if record.machines else "unknown"
        record = replace(record, machines=(RecordedMachine(name, cpus_here),))
    return with_prediction(record, launch, run)


def _read_tasks(launch: Path, run: LastRun) -> tuple[dict[str | None, FinishedTask], int]:
    """By their short hashes; and how many are gone. An `exec` task's directory has no script."""
    stated = run.work or "work"
    # A copy of the launch directory may have taken the work directory along.
    places = [os.path.abspath(launch / place) for place in (stated, Path(stated).name, "work")]
    tasks: dict[str | None, FinishedTask] = {}
    gone = 0
    for row in run.rows:
        if row.status not in DONE:
            continue
        found = (directory_of(work, row.short_hash or "-") for work in dict.fromkeys(places))
        try:
            if not (directory := next(filter(None, found), None)):
                gone += 1
            elif os.path.lexists(f"{directory}/{RUNNER}"):
                is_cached = row.status == "CACHED"
                tasks[row.short_hash] = FinishedTask(directory, read_task(directory), is_cached)
        except OSError as error:
            raise BadInput(f"a task's files cannot be read: {error}.", launch) from None
    if not tasks:
        raise _gone(launch, run, "the tasks' scripts are")
    return tasks, gone


def _gone(launch: Path, run: LastRun, what: str) -> BadInput:
    return BadInput(
        f"{what} gone from {run.work or 'work'}, as after `cleanup = true` or `nextflow clean`, "
        f"and the edges with them. Give the run's trace{f', {run.trace}' if run.trace else ''}.",
        launch,
    )


def _without_times(row: TraceRow) -> TraceRow:
    return TraceRow(
        line=row.line,
        process=row.process,
        tag=row.tag,
        status=row.status,
        short_hash=row.short_hash,
    )


def _with_times(
    rows: list[TraceRow], tasks: Mapping[str | None, FinishedTask], launch: Path
) -> list[TraceRow]:
    """What the trace or log does not say is taken from the task's own files."""

    @cache
    def earlier() -> dict[str | None, TraceRow]:
        logs = map(read_run_log, filter(Path.is_file, launch.glob(".nextflow.log.*")))
        return {r.short_hash: r for log in logs for r in log.rows(None) if r.status == "COMPLETED"}

    timed, spans_s = [], []
    for row in rows:
        task = tasks.get(row.short_hash)
        if task and row.runtime_s is None:
            traced = Path(task.directory, ".command.trace")
            realtime = _REALTIME.search(traced.read_bytes()) if traced.is_file() else None
            row = replace(row, runtime_s=int(realtime[1]) / 1000 if realtime else None)
        whole_s = row.end_s - row.submit_s if row.submit_s and row.end_s else None
        if task and (row.runtime_s is None or not row.end_s):
            written_s, begin_s, end_s = _file_times(task.directory, launch)
            spans_s.append(end_s - written_s - max(_LEAST_SPAN_S, _LEAST_SHARE * (whole_s or 0)))
            if row.runtime_s is None:
                row = replace(row, runtime_s=round(max(end_s - begin_s, 0), 3))
            if not row.end_s:
                row = replace(row, submit_s=min(written_s, begin_s), start_s=begin_s, end_s=end_s)
        elif row.runtime_s is None and row.status in DONE:  # Only a log times Groovy code.
            ran = row if row.status == "COMPLETED" else earlier().get(row.short_hash)
            if ran and ran.submit_s and ran.end_s:
                row = replace(row, runtime_s=round(ran.end_s - ran.submit_s, 3))
        timed.append(row)
    if spans_s and median(spans_s) < 0:
        raise BadInput(
            "its tasks' file times are lost, and with them their runtimes. Copy the directory with "
            "`cp -a` or `rsync -a`, or give the run's trace.",
            launch,
        )
    return timed


def _file_times(directory: str, launch: Path) -> list[float]:
    try:
        return [
            os.path.getmtime(f"{directory}/{n}") for n in (RUNNER, ".command.begin", ".exitcode")
        ]
    except OSError as error:
        problem = f"{error.filename} is gone, and with it a task's runtime. Give the run's trace."
        raise BadInput(problem, launch) from None
