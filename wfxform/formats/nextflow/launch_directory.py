"""The directory in which `nextflow run` was called, as a record with the true edges.

The log, or else a trace, says which tasks belong to the last run. Each task's directory says
when it ran and what was staged into it, and so which other tasks it waited for.
"""

import os
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from wfxform.formats.assembly import Assembly, recorded_trace
from wfxform.formats.nextflow.table import STATUSES
from wfxform.formats.source import load_source
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import Span
from wfxform.model.workflow import FileUse, Task
from wfxform_wrapper.engines.nextflow.log import directory_of, parse_event
from wfxform_wrapper.engines.nextflow.task_files import TaskFiles, in_task_directory, read_task

KIND = "nextflow-run"
_WORK = re.compile(r" - Work-dir: (.+) \[[^\]\n]*\]$", re.M)
_LOCAL_CPUS = re.compile(r"local task monitor for executor 'local' > cpus=(\d+)")
# A row has these two in whichever order `trace.fields` gives the columns.
_HASH = re.compile(r"(?<![\w/])[0-9a-f]{2}/[0-9a-f]{6}(?![\w/])")
_STATUS = re.compile(rf"(?:^|[\t,;|])[ \"']*({'|'.join(STATUSES).lower()})[ .\"']*(?=[\t,;|]|$)")
_CPUS = re.compile(r"^#SBATCH -c (\d+)$", re.M)
_REALTIME = re.compile(rb"^realtime=(\d+)$", re.M)


class Finished(Struct, frozen=True):
    directory: str
    files: TaskFiles
    is_cached: bool
    begin_s: float
    end_s: float
    runtime_s: float


class _Run(Struct, frozen=True):
    tasks: list[Finished]
    skipped: Counter[str]
    local_cpus: int | None


def is_launch_directory(path: Path) -> bool:
    return any(map(os.path.exists, (path / ".nextflow.log", path / ".nextflow" / "history")))


def finished_tasks(launch: Path) -> list[Finished]:
    return _last_run(launch).tasks


def read_launch_directory(launch: Path) -> Record:
    run, assembly = _last_run(launch), Assembly(launch)
    assembly.skipped.update(run.skipped)
    ids = {task.directory[-33:]: _id(task) for task in run.tasks}
    outputs: dict[str, dict[str, FileUse]] = {task_id: {} for task_id in ids.values()}
    inputs: dict[str, list[FileUse]] = {task_id: [] for task_id in ids.values()}
    parents: dict[str, dict[str, None]] = {task_id: {} for task_id in ids.values()}
    for task in run.tasks:
        for staged in sorted(task.files.inputs):
            size = os.path.getsize(staged.source) if os.path.isfile(staged.source) else None
            use, origin = FileUse(staged.source, size), in_task_directory(staged.source)
            if origin and (parent := ids.get(origin[0][-33:])):
                use = FileUse(f"{parent}/{origin[1]}", size)
                outputs[parent][use.name], parents[_id(task)][parent] = use, None
            inputs[_id(task)].append(use)
    for task in run.tasks:
        task_id, cpus = _id(task), _CPUS.search(task.files.runner)
        assembly.add(
            Task(
                task_id,
                task.files.process,
                tuple(inputs[task_id]),
                tuple(outputs[task_id].values()),
                cores=int(cpus[1]) if cpus else 1,
                runtime_s=task.runtime_s,
                unsplittable=task.files.obstacle() or None,
            )
        )
    for task_id, own in parents.items():
        assembly.link(task_id, list(own))
    workflow = assembly.workflow(launch.resolve().name)
    fresh = [(workflow.tasks[_id(task)], task) for task in run.tasks if not task.is_cached]
    origin_s = min((ran.begin_s for _, ran in fresh), default=0.0)
    spans = [
        Span(
            task.id, task.name, ran.begin_s - origin_s, ran.end_s - origin_s, "unknown", task.cores
        )
        for task, ran in fresh
    ]
    notes = ["Edges are the files staged into each task; those of values and collectFile are not."]
    if cached := len(run.tasks) - len(fresh):
        notes.append(f"Cached tasks ({cached}) are not part of the makespan or timeline.")
    is_local = run.local_cpus and all(task.files.executor == "local" for task in run.tasks)
    return Record(
        kind=KIND,
        workflow=workflow,
        makespan_s=round(max(span.end_s for span in spans), 3) if spans else None,
        started_at=datetime.fromtimestamp(origin_s, UTC).isoformat() if spans else None,
        machines=(RecordedMachine("unknown", run.local_cpus),) if is_local else (),
        trace=recorded_trace(workflow, spans) if spans else None,
        skipped=dict(assembly.skipped),
        notes=tuple(notes),
    )


def _id(task: Finished) -> str:
    return f"{task.files.process.rpartition(':')[2]}_{task.directory[-33:-24].replace('/', '')}"


def _times(directory: str) -> tuple[float, float, float]:
    """Its begin, its end, and how long the script ran."""
    begin_s, end_s = (
        os.path.getmtime(f"{directory}/{name}") for name in (".command.begin", ".exitcode")
    )
    end_s, traced = max(begin_s, end_s), Path(directory, ".command.trace")
    realtime = _REALTIME.search(traced.read_bytes()) if traced.is_file() else None
    return begin_s, end_s, int(realtime[1]) / 1000 if realtime else round(end_s - begin_s, 3)


def _last_run(launch: Path) -> _Run:
    """Other commands of Nextflow's rotate the log too, so the run's may have a number."""
    logs = sorted(launch.glob(".nextflow.log*"))
    traces = sorted(launch.glob("*trace*.*"), key=os.path.getmtime, reverse=True)
    for path in filter(lambda path: path.is_file() and path.stat().st_size, (*logs, *traces)):
        text = load_source(path).text("replace")
        skipped = Counter[str]()
        if path in logs:
            events = filter(None, map(parse_event, text.split("\n")))
            done = {e.short_hash: e.kind for e in events if e.kind in ("succeeded", "cached")}
        else:
            done = _finished_rows(text, skipped)
        if done:
            return _read_tasks(launch, text, done, skipped)
    raise BadInput("has no .nextflow.log or trace that names a finished task.", launch)


def _finished_rows(trace: str, skipped: Counter[str]) -> dict[str, str]:
    """The status of each finished task, by its hash."""
    done = {}
    for line in trace.lower().splitlines():
        if not (short_hash := _HASH.search(line)):
            continue
        statuses = _STATUS.findall(line)
        if status := next((word for word in statuses if word in ("completed", "cached")), None):
            done[short_hash[0]] = status
        elif statuses:
            skipped[f"{statuses[0]} row"] += 1
        else:
            skipped["row with an unknown status or a line break"] += 1
    return done


def _read_tasks(launch: Path, log: str, done: dict[str, str], skipped: Counter[str]) -> _Run:
    stated, cpus = _WORK.search(log), _LOCAL_CPUS.search(log)
    work = stated[1] if stated and os.path.isdir(stated[1]) else str(launch.resolve() / "work")
    tasks = []
    for short_hash, kind in done.items():
        directory = directory_of(work, short_hash) or f"{work}/{short_hash}"
        try:
            files = read_task(directory)
            tasks.append(Finished(directory, files, kind == "cached", *_times(directory)))
        except OSError:
            skipped["task whose directory is gone or holds no script"] += 1
    if not tasks:
        raise BadInput(
            f"the tasks' directories are gone from {work}. Give the run's trace.", launch
        )
    return _Run(tasks, skipped, int(cpus[1]) if cpus else None)
