"""What kickstart, Pegasus's launcher, reports of each command: YAML since 4.9, XML before.

Records are cut out of the job's output first, because batch systems and clustered jobs print
their own lines around and between them.
"""

import math
import re
import shlex
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, pairwise
from pathlib import Path
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.pegasus.nodes import YamlSource as YamlSource
from wfxform.formats.assembly import Assembly, recorded_trace, timestamp_s
from wfxform.formats.source import Source
from wfxform.formats.xml_nodes import XmlNode, stream_xml
from wfxform.formats.yaml_nodes import compose_yaml
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import Span
from wfxform.model.workflow import Executable, FileUse, Task
from wfxform_wrapper.engines.kickstart_metadata import KEY_PREFIX
from wfxform_wrapper.protocol.spool import Outcome

_BEGINNING = re.compile(r"^- invocation:|<invocation\s", re.MULTILINE)
_YAML_END = re.compile(r"\n\S")
# The tool's own output and the environment are of no use here, and may not be valid YAML.
_YAML_BULK = re.compile(r"^( {2,8})(?:data: \|.*|environment:)(?:\n(?:\1 .*| *$))*+", re.MULTILINE)
_METADATA = re.compile(r"^ {4}metadata:(?:\n {6}.*)*+", re.MULTILINE)
_OUR_METADATA = re.compile(rf"^ +{re.escape(KEY_PREFIX)}(\w+)=([^\r\n]*)", re.MULTILINE)


class Invocation(Struct, frozen=True):
    task: Task
    """Its id is that of the job in the user's workflow, or empty."""
    workflow: str | None
    start_s: float
    status: int
    machine: RecordedMachine
    outcome: Outcome | None = None
    """Of the early run, if this is a finish that left it."""

    @property
    def end_s(self) -> float:
        return self.start_s + (self.task.runtime_s or 0.0)


class _Stated(Struct, kw_only=True):
    """What both forms have, still as text."""

    header: dict[str, str]
    program: str | None
    arguments: list[str]
    raw_status: str | None
    peak_kib: str | None
    cpu_count: str | None
    files: list[tuple[str, str | None, bool]]
    """Name, size, and whether it is an output."""


def is_kickstart(head: str) -> bool:
    return bool(_BEGINNING.search(head))


def read_kickstart(source: Source) -> Record:
    assembly = Assembly(source.path)
    invocations = list(read_invocations(source, assembly))
    origin_s = min(invocation.start_s for invocation in invocations)
    spans = []
    for number, invocation in enumerate(invocations, 1):
        task = invocation.task
        task_id = task.id if task.id and task.id not in assembly.tasks else f"{task.name}_{number}"
        assembly.add(replace(task, id=task_id))
        times = round(invocation.start_s - origin_s, 3), round(invocation.end_s - origin_s, 3)
        spans.append(
            Span(task_id, task.name, *times, invocation.machine.name, 1, invocation.status)
        )
    workflow = assembly.workflow(invocations[0].workflow or source.stem)
    machines = machines_of(invocations)
    trace = recorded_trace(workflow, spans, machines)
    return Record(
        kind="kickstart",
        engine="pegasus",
        workflow=workflow,
        makespan_s=trace.makespan_s,
        started_at=datetime.fromtimestamp(origin_s, UTC).isoformat(),
        has_edges=False,
        machines=machines,
        trace=trace,
        skipped=dict(assembly.skipped),
        notes=("The edges are missing: give the submit directory to have them.",),
    )


def machines_of(invocations: Sequence[Invocation]) -> tuple[RecordedMachine, ...]:
    return tuple({one.machine.name: one.machine for one in invocations}.values())


def read_invocations(source: Source, assembly: Assembly) -> Iterator[Invocation]:
    text = source.text("replace")  # A record quotes whatever bytes its tool printed.
    at, line = 0, 1
    while begin := _BEGINNING.search(text, at):
        line += text.count("\n", at, begin.start())
        if is_xml := begin[0].startswith("<"):
            at = text.find("</invocation>", begin.end()) + len("</invocation>")
            at = at if at > begin.end() else len(text)
        else:
            at = end.start() if (end := _YAML_END.search(text, begin.end())) else len(text)
        record = text[begin.start() : at]
        try:
            stated = (_from_xml if is_xml else _from_yaml)(record, source.path)
            yield replace(_invocation(stated, assembly), outcome=_outcome(record))
        except BadInput as error:
            raise BadInput(error.problem, source.path, line + (error.line or 1) - 1) from None
        line += record.count("\n")


def _outcome(record: str) -> Outcome | None:
    """None if it is damaged, as by a tool that writes metadata too."""
    block = _METADATA.search(record)
    try:
        found = Outcome.of_record(dict(_OUR_METADATA.findall(block[0] if block else "")))
    except (KeyError, ValueError, OverflowError):
        return None
    times_s = [0.0, found.waited_s]
    if usage := found.usage:
        times_s += usage.began_s, *chain(*usage.blocked), usage.ended_s
    is_sound = all(earlier <= later < math.inf for earlier, later in pairwise(times_s))
    return found if is_sound and found.adopted == bool(usage) else None


def _from_xml(record: str, path: Path) -> _Stated:
    root, *children = stream_xml(record.encode(), path)
    invocation = XmlNode(root.tag, root.attributes, root.line, [*children])
    job = invocation.first("mainjob")
    system = invocation.first("machine").all("linux", "darwin", "sunos", "basic")
    vector, line = job.first("argument-vector"), job.first("arguments")
    return _Stated(
        header=root.attributes,
        program=job.first("statcall").first("file").attributes.get("name"),
        arguments=[word.text for word in vector.all("arg")] or line.text.split(),
        raw_status=job.first("status").attributes.get("raw"),
        peak_kib=job.first("usage").attributes.get("maxrss"),
        cpu_count=system[0].first("cpu").attributes.get("count") if system else None,
        files=[
            (
                call.attributes.get("lfn") or call.first("file").attributes.get("name", ""),
                call.first("statinfo").attributes.get("size"),
                call.attributes["id"] == "final",
            )
            for call in invocation.all("statcall")
            if call.attributes.get("id") in ("initial", "final")
        ],
    )


def _from_yaml(record: str, path: Path) -> _Stated:
    lean = _YAML_BULK.sub(lambda bulk: "\n" * bulk[0].count("\n"), record)
    at = YamlSource(path)
    top = at.fields(at.items(compose_yaml(path, lean.encode()), "a record")[0], "a record")
    job = at.fields(top.get("mainjob"), "mainjob")
    listed = [at.fields(file, "a file") for file in at.fields(top.get("files"), "files").values()]
    keys = ("start", "duration", "transformation", "derivation", "hostname", "wf-label")
    return _Stated(
        header={key: value for key in keys if (value := at.optional(top, key))},
        program=at.optional(at.fields(job.get("executable"), "executable"), "file_name"),
        arguments=[
            at.text(word, "an argument") for word in at.items(job.get("argument_vector"), "words")
        ],
        raw_status=at.optional(at.fields(job.get("status"), "status"), "raw"),
        peak_kib=at.optional(at.fields(job.get("usage"), "usage"), "maxrss"),
        cpu_count=at.optional(at.fields(top.get("machine"), "machine"), "cpu_count"),
        files=[
            (name, at.optional(file, "size"), at.flag(file, "output", False))
            for file in listed
            if (name := at.optional(file, "lfn"))
        ],
    )


def _invocation(stated: _Stated, assembly: Assembly) -> Invocation:
    header = {key: value for key, value in stated.header.items() if value != "null"}
    start_s = timestamp_s(header.get("start", ""))
    if math.isnan(start_s):
        raise BadInput("this kickstart record has no readable start time.")
    uses = [
        (FileUse(name, assembly.whole(size, "file size")), is_output)
        for name, size, is_output in stated.files
    ]
    task = Task(
        id=header.get("derivation", ""),
        name=tool_name(header.get("transformation", "")) or basename(stated.program or "task"),
        inputs=tuple(use for use, is_output in uses if not is_output),
        outputs=tuple(use for use, is_output in uses if is_output),
        arguments=tuple(shlex.quote(w) if len(w.split()) != 1 else w for w in stated.arguments),
        executable=Executable(stated.program) if stated.program else None,
        memory_bytes=assembly.whole(stated.peak_kib, "memory", 1024) or None,
        runtime_s=assembly.amount(header.get("duration"), "runtime"),
    )
    cores = assembly.whole(stated.cpu_count, "core count")
    machine = RecordedMachine(header.get("hostname", "unknown"), cores)
    return Invocation(task, header.get("wf-label"), start_s, _status(stated.raw_status), machine)


def tool_name(transformation: str) -> str:
    """The middle of namespace::name:version."""
    return transformation.rpartition("::")[2].partition(":")[0]


def _status(raw: str | None) -> int:
    """From wait()'s status. Without one the command never ran, which a shell calls 127."""
    if not raw or not re.fullmatch(r"\d{1,5}", raw):
        return 127
    return -(int(raw) & 0x7F) or int(raw) >> 8
