"""One of our own runs as a record of the user's workflow, whether or not it was transformed.

Added jobs are folded back into their reducer, so that a simulation of the record is one of
the original workflow.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from wfxform.formats.assembly import Assembly
from wfxform.formats.source import Source, load_source
from wfxform.formats.trace import read_trace
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import Span
from wfxform.model.workflow import FileUse, Task, TaskId

_JOURNAL = Path(".wfxform-run", "journal")
_WORKFLOW_PATH = Path(".wfxform-run", "workflow-path")


class _JournalEntry(msgspec.Struct):
    task: TaskId | None = None
    outputs: dict[str, str | None] = {}
    """Each file's stamp, which for a plain file is `size:mtime:`."""


def read_run(source: Source) -> Record:
    trace = source.read_with(read_trace)
    assembly = Assembly(source.path)
    outputs = _outputs(source.path.parent / _JOURNAL)
    last = {span.task: span for span in sorted(trace.spans, key=lambda span: span.start_s)}
    own = {task_id: span for task_id, span in last.items() if span.role in ("plain", "finish")}
    # A discarded early run did none of the reducer's work: its finish did it all again.
    adopted = set(trace.adopted)
    early_s = {
        s.reducer: s.busy_s for s in last.values() if s.role == "start" and s.reducer in adopted
    }
    for task_id in {**trace.parents, **own}:
        if span := own.get(task_id):
            assembly.add(_task(span, early_s.get(task_id, 0.0), outputs.get(task_id, ())))
        elif task_id not in last:
            assembly.skipped["task that never ran"] += 1
    if not own:
        raise BadInput("no task of this run has ended.", source.path)
    for task_id in own:
        assembly.link(task_id, [p for p in trace.parents.get(task_id, ()) if p in own])
    if earlier := len(trace.spans) - len(last):
        assembly.skipped["earlier attempt"] = earlier
    if added := len(last) - len(own):
        assembly.notes.append(f"Added jobs ({added}) are counted in their reducers' runtimes.")
    if trace.simulated:
        assembly.notes.append("This run was simulated.")
    return Record(
        kind="run",
        engine=trace.engine,
        # The trace of an earlier version, or of a simulation, names no engine.
        early_slot=None if trace.lends_slots else "deferred",
        transformed_as="workflow",
        version=str(trace.version),
        workflow=assembly.workflow(trace.workflow),
        makespan_s=trace.makespan_s,
        machines=tuple(RecordedMachine(name, slots) for name, slots in trace.machines.items()),
        trace=trace,
        skipped=dict(assembly.skipped),
        notes=tuple(assembly.notes),
        workflow_file=_workflow_file(source.path.parent / _WORKFLOW_PATH),
    )


def _workflow_file(note: Path) -> str | None:
    with suppress(BadInput):
        return os.fsdecode(load_source(note).data) if os.path.isfile(note) else None
    return None


def _task(span: Span, early_s: float, outputs: tuple[FileUse, ...]) -> Task:
    """How long a task took to fail says nothing of how long it takes."""
    runtime_s = None if span.status else max(0.0, round(span.busy_s + early_s, 6))
    return Task(
        span.task, span.name, outputs=outputs, cores=max(span.cores, 1), runtime_s=runtime_s
    )


def _outputs(journal: Path) -> Mapping[TaskId, tuple[FileUse, ...]]:
    outputs = {}
    for line in load_source(journal).data.splitlines() if journal.is_file() else ():
        try:
            entry = msgspec.json.decode(line, type=_JournalEntry)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            break  # A crash tore the last line.
        if entry.task:
            stamps = entry.outputs.items()
            outputs[entry.task] = tuple(
                FileUse(name, _size(stamp)) for name, stamp in stamps if stamp
            )
    return outputs


def _size(stamp: str) -> int | None:
    size, colon, _ = stamp.partition(":")
    return int(size) if colon and size.isdecimal() and len(size) < 19 else None
