"""Read either layout of WfFormat into the same record.

1.0 to 1.4   workflow.jobs or .tasks: one entry holds edges, files and measurements
1.5          workflow.specification (edges, files) and workflow.execution (measurements)
"""

import math
import re
import sys
from collections.abc import Iterator
from posixpath import basename
from typing import TypeVar

from msgspec import Raw
from msgspec.structs import replace

from wfxform.formats.assembly import Assembly, recorded_trace, timestamp_s
from wfxform.formats.command_text import first_command
from wfxform.formats.json_values import decode_json, decode_part
from wfxform.formats.source import Source
from wfxform.formats.wfformat import schema
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import Span, Trace
from wfxform.model.workflow import Executable, FileUse, Task, TaskId, Workflow

SIZE_UNITS = {"B": 1, "KB": 1000, "KiB": 1 << 10, "MB": 1000_000, "MiB": 1 << 20}
_SERIAL = re.compile(r"_(ID\d+|\d{6,})$")
_UNMEASURED = schema.Measured()
T = TypeVar("T")


def read_wfformat(source: Source, size_unit: str | None = None) -> Record:
    instance = decode_json(source, schema.Instance)
    if not instance.workflow:
        raise BadInput('is JSON, but not WfFormat: it has no "workflow".', source.path)
    version = str(instance.schema_version).strip()
    if version not in schema.VERSIONS:
        found = "is missing" if instance.schema_version is None else f"{version!r} is not known"
        raise BadInput(f"schemaVersion {found}. WfFormat 1.0 to 1.5 is read.", source.path)
    body = decode_part(instance.workflow, schema.Body, source, "$.workflow")
    reader = _InstanceReader(source, size_unit)
    execution = body.execution or body
    if body.specification:
        reader.read_sections(body.specification, execution)
    else:
        reader.read_flat(body.tasks or body.jobs, "tasks" if body.tasks else "jobs")
    assembly = reader.assembly
    if not assembly.tasks:
        raise BadInput("this instance has no tasks.", source.path)
    workflow = assembly.workflow(instance.name or source.stem)
    machines = tuple(map(reader.machine, execution.machines or ()))
    makespan_s = _either(execution.makespan_in_seconds, execution.makespan)
    trace = reader.trace(workflow, machines, execution.executed_at)
    return Record(
        kind="wfformat",
        engine=instance.engine,
        version=version,
        workflow=workflow,
        # Generators fill this required field with 0.
        makespan_s=assembly.amount(makespan_s, "makespan") or None,
        started_at=None if execution.executed_at == schema.NO_DATE else execution.executed_at,
        machines=machines,
        trace=trace and replace(trace, engine=instance.engine),
        skipped=dict(assembly.skipped),
        notes=reader.notes(),
    )


class _InstanceReader:
    def __init__(self, source: Source, size_unit: str | None) -> None:
        self.source = source
        self.assembly = Assembly(source.path)
        self.size_unit = size_unit
        self.unit_bytes = _unit_bytes(size_unit or "B")
        self.met_unitless_size = False
        self.met_script = False
        self.executables: dict[str, Executable] = {}
        self.starts: dict[TaskId, tuple[str, str]] = {}

    def _each(self, entries: list[Raw], shape: type[T], at: str) -> Iterator[T]:
        for index, entry in enumerate(entries):
            yield decode_part(entry, shape, self.source, f"$.workflow.{at}[{index}]")

    def read_sections(self, stated: schema.Specification, execution: schema.Execution) -> None:
        whole = self.assembly.whole
        files = {f.id: FileUse(f.id, whole(f.size_in_bytes, "file size")) for f in stated.files}
        stated.files.clear()
        ids = self._each(execution.tasks, schema.Identified, "execution.tasks")
        position = {str(entry.id): index for index, entry in enumerate(ids)}
        edges = []
        for task in self._each(stated.tasks, schema.SpecifiedTask, "specification.tasks"):
            measured = _UNMEASURED
            if (index := position.pop(task.id, None)) is not None:
                at = f"$.workflow.execution.tasks[{index}]"
                measured = decode_part(execution.tasks[index], schema.Measured, self.source, at)
            inputs = [files.get(name) or FileUse(name) for name in task.input_files or ()]
            outputs = [files.get(name) or FileUse(name) for name in task.output_files or ()]
            self._add(task.id, task.name, None, inputs, outputs, measured)
            edges.append((task.id, tuple(task.parents or ()), tuple(task.children or ())))
        if position:
            self.assembly.skipped["execution entry of no task"] += len(position)
        self._link(edges)

    def read_flat(self, entries: list[Raw], key: str) -> None:
        """Edges name tasks by name; where names repeat, they can only mean ids."""
        names = {entry.name for entry in self._each(entries, schema.Named, key)}
        by_name = len(names) == len(entries)
        aliases: dict[str, list[TaskId]] = {}
        shared: dict[FileUse, FileUse] = {}
        edges = []
        for task in self._each(entries, schema.FlatTask, key):
            stated_id = task.name if task.id is None else str(task.id)
            task_id, alias = (task.name, stated_id) if by_name else (stated_id, task.name)
            if alias != task_id:
                aliases.setdefault(alias, []).append(task_id)
            uses: dict[str, list[FileUse]] = {"input": [], "output": []}
            for file in task.files or ():
                if (side := uses.get(file.link.lower())) is None:
                    self.assembly.skipped["file that is neither input nor output"] += 1
                else:
                    use = self._flat_use(file)
                    side.append(shared.setdefault(use, use))
            self._add(task_id, task.name, task.category, uses["input"], uses["output"], task)
            edges.append((task_id, tuple(task.parents or ()), tuple(task.children or ())))

        def resolved(mentions: tuple[str, ...]) -> tuple[TaskId, ...]:
            return tuple(self._resolve(mention, aliases) for mention in mentions)

        self._link([(own, resolved(above), resolved(below)) for own, above, below in edges])

    def _resolve(self, mention: str, aliases: dict[str, list[TaskId]]) -> TaskId:
        meant = [mention] if mention in self.assembly.tasks else aliases.get(mention, [mention])
        if len(meant) > 1:
            problem = f"a dependency names {mention!r}, as {len(meant)} tasks are. Use their ids."
            raise BadInput(problem, self.source.path)
        return meant[0]

    def _flat_use(self, file: schema.FlatFile) -> FileUse:
        name = f"{file.path.rstrip('/')}/{file.name}" if file.path else file.name
        if file.size_in_bytes is None and file.size is not None:
            self.met_unitless_size = True
            return FileUse(name, self.assembly.whole(file.size, "file size", self.unit_bytes))
        return FileUse(name, self.assembly.whole(file.size_in_bytes, "file size"))

    def _link(self, edges: list[tuple[TaskId, tuple[TaskId, ...], tuple[TaskId, ...]]]) -> None:
        """An edge counts whether the parent states it, the child, or both."""
        claimed: dict[TaskId, list[TaskId]] = {}
        for task_id, _, children in edges:
            for child in children:
                claimed.setdefault(child, []).append(task_id)
        while edges:
            task_id, parents, _ = edges.pop()
            stated = set(parents)
            more = [parent for parent in claimed.pop(task_id, ()) if parent not in stated]
            self.assembly.link(task_id, [*parents, *more])
        for unknown, claimants in claimed.items():
            self.assembly.link(unknown, claimants)

    def _add(
        self,
        task_id: TaskId,
        name: str,
        category: str | None,
        inputs: list[FileUse],
        outputs: list[FileUse],
        measured: schema.Measured,
    ) -> None:
        assembly = self.assembly
        executable, arguments = self._command(measured)
        runtime_s = _either(measured.runtime_in_seconds, measured.runtime)
        priority = measured.priority
        assembly.add(
            Task(
                task_id,
                sys.intern(category or _task_type(name, executable)),
                tuple(inputs),
                tuple(outputs),
                arguments,
                executable,
                priority=round(priority)
                if priority is not None and abs(priority) < 2**63
                else None,
                cores=assembly.whole(measured.core_count or measured.cores, "core count") or 1,
                memory_bytes=self._memory_bytes(measured),
                runtime_s=assembly.amount(runtime_s, "runtime"),
            )
        )
        if start := measured.executed_at or measured.started_at:
            machine = measured.machine or next(iter(measured.machines or ()), "unknown")
            self.starts[task_id] = start, sys.intern(machine)

    def _command(self, measured: schema.Measured) -> tuple[Executable | None, tuple[str, ...]]:
        command = measured.command or schema.Command()
        program = command.program
        arguments = tuple(map(str, command.arguments or measured.arguments or ()))
        if program and not arguments and len(program.split(maxsplit=1)) > 1:
            self.met_script = True  # Nextflow's instances hold the task's whole script here.
            words = first_command(program)
            program, arguments = next(iter(words), None), words[1:]
        elif program and arguments and arguments[0] in (program, f"./{program}"):
            program, arguments = arguments[0], arguments[1:]  # Makeflow's repeat the program.
        if not program:
            return None, arguments
        if program not in self.executables:
            self.executables[program] = Executable(program)
        return self.executables[program], arguments

    def _memory_bytes(self, entry: schema.Measured | schema.MachineEntry) -> int | None:
        if entry.memory_in_bytes is not None:
            return self.assembly.whole(entry.memory_in_bytes, "memory")
        return self.assembly.whole(entry.memory, "memory", 1000)

    def machine(self, entry: schema.MachineEntry) -> RecordedMachine:
        cpu = entry.cpu or schema.Cpu()
        cores = self.assembly.whole(cpu.core_count or cpu.count, "core count")
        return RecordedMachine(entry.node_name, cores, self._memory_bytes(entry))

    def trace(
        self, workflow: Workflow, machines: tuple[RecordedMachine, ...], began: str | None
    ) -> Trace | None:
        if len(self.starts) < len(workflow.tasks):
            return None
        times = {task_id: timestamp_s(start) for task_id, (start, _) in self.starts.items()}
        if unreadable := sum(map(math.isnan, times.values())):
            self.assembly.skipped["unreadable start time"] += unreadable
            return None
        origin = min(times.values())
        # The run's own start is believed only if no time zone can have come between them.
        if 0 < origin - timestamp_s(began or "") < 900:
            origin = timestamp_s(began or "")
        spans = []
        for task in workflow.tasks.values():
            start_s = round(times[task.id] - origin, 6)
            end_s = round(start_s + (task.runtime_s or 0.0), 6)
            machine = self.starts[task.id][1]
            spans.append(Span(task.id, task.name, start_s, end_s, machine, task.cores))
        return recorded_trace(workflow, spans, machines)

    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.met_unitless_size and self.size_unit:
            notes.append(f"File sizes have no unit: read as {self.size_unit}, as --size-unit says.")
        elif self.met_unitless_size:
            notes.append(
                "File sizes have no unit: assumed bytes, as in the published instances, "
                "though the schema says KB. Override with --size-unit."
            )
        if self.met_script:
            notes.append("Commands are scripts: a task's tool is taken from its first command.")
        return tuple(notes)


def _unit_bytes(unit: str) -> int:
    for name, size in (SIZE_UNITS | {"bytes": 1}).items():
        if name.lower() == unit.lower():
            return size
    raise BadInput(f"size unit {unit!r} is not known. Use one of {', '.join(SIZE_UNITS)}.")


def _either(new: float | None, old: float | None) -> float | None:
    return old if new is None else new


def _task_type(name: str, executable: Executable | None) -> str:
    """mAdd_ID0000057 is a mAdd, and so is mAdd_red_ID0000057 if that is its program."""
    stem = _SERIAL.sub("", name)
    if stem == name or not stem:
        return name
    if executable and stem.startswith(f"{basename(executable.path)}_"):
        return basename(executable.path)
    first, _, rest = stem.partition("_")
    return first if f"{rest}_".startswith(f"{first}_") else stem
