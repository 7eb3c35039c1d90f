"""Write a record as WfFormat 1.5, and say what the format could not hold."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from wfxform.formats.assembly import timestamp_s
from wfxform.formats.renaming import fit_names, renaming_notes
from wfxform.formats.wfformat import schema
from wfxform.model.record import Record
from wfxform.model.workflow import Task, TaskId, Workflow


def render_wfformat(record: Record) -> tuple[bytes, list[str]]:
    workflow = record.graph()
    ids = fit_names(workflow.tasks, r"[^0-9a-zA-Z_.#-]")
    sizes, disputed = _sizes(workflow)
    files = fit_names(sizes, r"[^0-9a-zA-Z_./:#-]")
    notes = renaming_notes("Task ids", ids) + renaming_notes("File names", files)
    if disputed:
        notes.append(f"Files whose mentions differ in size have their producer's: {disputed}.")
    specification = {
        "tasks": [
            schema.SpecifiedTask(
                id=ids[task.id],
                name=task.name or ids[task.id],
                parents=[ids[parent] for parent in workflow.parents[task.id]],
                children=[ids[child] for child in workflow.children[task.id]],
                input_files=[files[use.name] for use in task.inputs],
                output_files=[files[use.name] for use in task.outputs],
            )
            for task in workflow.tasks.values()
        ],
        "files": [
            schema.SpecifiedFile(files[name], size)
            for name, size in sizes.items()
            if size is not None
        ],
    }
    body: dict[str, object] = {"specification": specification}
    timed = [task for task in workflow.tasks.values() if task.runtime_s is not None]
    if timed:
        body["execution"] = _execution(record, timed, ids, notes)
    if untimed := len(workflow.tasks) - len(timed):
        notes.append(f"Tasks without a runtime lose their command and resources: {untimed}.")
    instance = {"name": workflow.name or "workflow", "schemaVersion": "1.5", "workflow": body}
    if record.engine:  # The schema requires its version too.
        instance["runtimeSystem"] = {"name": record.engine, "version": "unknown"}
    return msgspec.json.format(msgspec.json.encode(instance), indent=1) + b"\n", notes


def _sizes(workflow: Workflow) -> tuple[dict[str, int | None], int]:
    sizes: dict[str, int | None] = {}
    disputed = set()
    outputs = (use for task in workflow.tasks.values() for use in task.outputs)
    inputs = (use for task in workflow.tasks.values() for use in task.inputs)
    for uses in (outputs, inputs):
        for use in uses:
            if sizes.get(use.name) is None:
                sizes[use.name] = use.size_bytes
            elif use.size_bytes not in (None, sizes[use.name]):
                disputed.add(use.name)
    return sizes, len(disputed)


def _execution(
    record: Record, timed: list[Task], ids: Mapping[TaskId, str], notes: list[str]
) -> dict[str, object]:
    if record.makespan_s is None or record.started_at is None:
        notes.append("The schema requires a makespan and a date: 0 and 1970 stand for unknown.")
    if emptied := sum("" in task.arguments for task in timed):
        notes.append(f"The schema allows no empty argument, so tasks have '' instead: {emptied}.")
    started_at = record.started_at or schema.NO_DATE
    origin_s = timestamp_s(started_at)
    # A split reducer ran in two pieces, which one start time cannot express.
    has_starts = record.trace and not record.trace.early_runs and not math.isnan(origin_s)
    spans = {span.task: span for span in record.trace.spans} if record.trace and has_starts else {}
    entries = []
    for task in timed:
        entry = schema.Measured(
            id=ids[task.id],
            runtime_in_seconds=task.runtime_s,
            core_count=task.cores,
            memory_in_bytes=task.memory_bytes,
            priority=task.priority,
        )
        if task.executable or task.arguments:
            program = task.executable.path if task.executable else None
            entry.command = schema.Command(program, [word or "''" for word in task.arguments])
        if span := spans.get(task.id):
            entry.executed_at = datetime.fromtimestamp(origin_s + span.start_s, UTC).isoformat()
            entry.machines = None if span.machine == "unknown" else [span.machine]
        entries.append(entry)
    execution: dict[str, object] = {
        "makespanInSeconds": record.makespan_s or 0,
        "executedAt": started_at,
        "tasks": entries,
    }
    if record.machines:
        execution["machines"] = [
            schema.MachineEntry(
                machine.name,
                schema.Cpu(core_count=machine.cores) if machine.cores else None,
                memory_in_bytes=machine.memory_bytes or None,
            )
            for machine in record.machines
        ]
    return execution
