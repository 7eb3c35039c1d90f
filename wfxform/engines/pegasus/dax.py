"""Pegasus's XML workflows, DAX 2.0 to 3.6, and the generator's dialect with runtimes and sizes.

Each mention of a file keeps its own size: in the published synthetic workflows the producer
and the consumer of one file disagree, and other simulators use one or the other.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from wfxform.formats.assembly import Assembly
from wfxform.formats.command_text import split_words
from wfxform.formats.source import Source
from wfxform.formats.xml_nodes import XmlNode, stream_xml
from wfxform.model.errors import BadInput
from wfxform.model.record import Record
from wfxform.model.workflow import Executable, FileUse, Task, TaskId

NEWEST = (3, 6)
_Settings = dict[tuple[str, str], str]
_Transformation = tuple[str | None, str | None, str | None]


def read_dax(source: Source) -> Record:
    nodes = stream_xml(source.data, source.path)
    root = next(nodes)
    version = root.attributes.get("version")
    if tuple(map(int, re.findall(r"\d{1,9}", version or "")[:2])) > NEWEST:
        problem = f"DAX version {version!r} is not known. Versions up to 3.6 are read."
        raise BadInput(problem, source.path, root.line)
    reader = _DaxReader(Assembly(source.path))
    reader.read(nodes)
    assembly = reader.assembly
    if not assembly.tasks:
        raise BadInput("this DAX has no jobs.", source.path, root.line)
    workflow = assembly.workflow(root.attributes.get("name") or source.stem, reader.replicas)
    return Record(
        kind="dax",
        is_description=True,
        version=version,
        workflow=workflow,
        skipped=dict(assembly.skipped),
        notes=tuple(assembly.notes),
    )


class _DaxReader:
    def __init__(self, assembly: Assembly) -> None:
        self.assembly = assembly
        self.replicas: dict[str, str] = {}
        self.sizes: dict[str, str] = {}
        self.executables: dict[_Transformation, tuple[Executable | None, _Settings]] = {}

    def read(self, nodes: Iterable[XmlNode]) -> None:
        """The schema puts the catalogs before the jobs."""
        edges: list[tuple[TaskId, list[TaskId], int]] = []
        for node in nodes:
            if node.tag in ("job", "dax", "dag"):
                self._add_job(node)
            elif node.tag == "child":
                self._count_others(node, "parent")
                parents = [self._required(parent, "ref") for parent in node.all("parent")]
                edges.append((self._required(node, "ref"), parents, node.line))
            elif node.tag == "file":
                self._add_replica(node)
            elif node.tag == "executable":
                self._add_executable(node)
            elif node.tag not in ("metadata", "filename"):
                self.assembly.skipped[f"<{node.tag[:40]}> element"] += 1
        for child, parents, line in edges:
            self.assembly.link(child, parents, line)
        self._infer_edges({(parent, child) for child, parents, _ in edges for parent in parents})

    def _count_others(self, node: XmlNode, *read: str) -> None:
        for part in node.content:
            if not isinstance(part, str) and part.tag not in read:
                self.assembly.skipped[f"<{part.tag[:40]}> element"] += 1

    def _required(self, node: XmlNode, attribute: str) -> str:
        if value := node.attributes.get(attribute, "").strip():
            return value
        raise BadInput(f"<{node.tag}> has no {attribute}. Add one.", self.assembly.path, node.line)

    def _file_name(self, node: XmlNode) -> str:
        return sys.intern(node.attributes.get("file") or self._required(node, "name"))

    def _add_replica(self, node: XmlNode) -> None:
        name = self._file_name(node)
        if url := node.first("pfn").attributes.get("url"):
            self.replicas[name] = _location(url)
        if size := _settings(node).get(("metadata", "size")):
            self.sizes[name] = size

    def _add_executable(self, node: XmlNode) -> None:
        url = node.first("pfn").attributes.get("url")
        staged = node.attributes.get("installed") == "false"
        name = node.attributes.get("name") if staged else None
        executable = Executable(_location(url), name) if url else None
        self.executables.setdefault(_transformation(node), (executable, _settings(node)))

    def _add_job(self, node: XmlNode) -> None:
        task = self._task(node)
        self._count_others(node, *"argument profile metadata stdin stdout stderr uses".split())
        earlier = self.assembly.tasks.get(task.id)
        if earlier and replace(earlier, line=task.line) == task:
            self.assembly.skipped["repeated job"] += 1
        else:
            self.assembly.add(task)

    def _task(self, node: XmlNode) -> Task:
        executable, catalogued = self.executables.get(_transformation(node), (None, {}))
        settings = _settings(node) | catalogued  # As in Pegasus, the catalog has the last word.

        def setting(*keys: tuple[str, str]) -> str | None:
            return next((settings[key] for key in keys if key in settings), None)

        runtime = node.attributes.get("runtime") or setting(
            ("pegasus", "runtime"), ("pegasus", "job.runtime"), ("metadata", "runtime")
        )
        cores = node.attributes.get("cores") or setting(
            ("pegasus", "cores"), ("condor", "request_cpus")
        )
        memory_mib = setting(("pegasus", "memory"), ("condor", "request_memory"))
        priority = setting(("condor", "priority"), ("dagman", "priority")) or ""
        streams = {
            part.tag: self._file_name(part) for part in node.all("stdin", "stdout", "stderr")
        }
        inputs, outputs = self._uses(node)
        return Task(
            id=self._required(node, "id"),
            name=sys.intern(node.attributes.get("name") or self._required(node, "file")),
            inputs=inputs,
            outputs=outputs,
            arguments=split_words("".join(self._argument_parts(node.first("argument")))),
            executable=executable,
            environment=tuple((key, v) for (space, key), v in settings.items() if space == "env"),
            stdin=streams.get("stdin"),
            stdout=streams.get("stdout"),
            stderr=streams.get("stderr"),
            priority=int(priority) if re.fullmatch(r"-?\d{1,18}", priority) else None,
            retries=self.assembly.whole(setting(("dagman", "retry")), "retry count"),
            cores=self.assembly.whole(cores, "core count") or 1,
            memory_bytes=self._memory_bytes(memory_mib),
            runtime_s=self.assembly.amount(runtime, "runtime"),
            is_subworkflow=node.tag != "job",
            line=node.line,
        )

    def _memory_bytes(self, text: str | None) -> int | None:
        """Mebibytes, unless HTCondor's K, M, G or T follows."""
        if match := re.fullmatch(r"([\d.]+) *([KMGT])B?", text or "", re.IGNORECASE):
            return self.assembly.whole(match[1], "memory", 1024 ** " KMGT".index(match[2].upper()))
        return self.assembly.whole(text, "memory", 1 << 20)

    def _argument_parts(self, argument: XmlNode) -> Iterator[str]:
        for part in argument.content:
            yield part if isinstance(part, str) else self._file_name(part)

    def _uses(self, job: XmlNode) -> tuple[tuple[FileUse, ...], tuple[FileUse, ...]]:
        inputs: dict[str, FileUse] = {}
        outputs: dict[str, FileUse] = {}
        for node in job.all("uses"):
            stated = node.attributes
            name, link = self._file_name(node), stated.get("link", "none").lower()
            if link not in ("input", "output", "inout", "checkpoint"):
                self.assembly.skipped["file that is neither input nor output"] += 1
                continue
            size = stated.get("size") or _settings(node).get(("metadata", "size"))
            use = FileUse(
                name,
                self.assembly.whole(size or self.sizes.get(name), "file size"),
                optional=stated.get("optional") == "true" or link == "checkpoint",
            )
            if link in ("input", "inout"):
                inputs.setdefault(name, use)
            if link != "input":
                kept = stated.get("transfer") != "false" and stated.get("dontTransfer") != "true"
                outputs.setdefault(name, replace(use, stage_out=kept))
        return tuple(inputs.values()), tuple(outputs.values())

    def _infer_edges(self, stated: set[tuple[TaskId, TaskId]]) -> None:
        """The planner orders a file's consumers after its producer, edge or no edge."""
        only_producer: dict[str, TaskId | None] = {}
        for task in self.assembly.tasks.values():
            for use in task.outputs:
                only_producer[use.name] = None if use.name in only_producer else task.id
        count = 0
        for task in self.assembly.tasks.values():
            producers = dict.fromkeys(only_producer.get(use.name) for use in task.inputs)
            fresh = [p for p in producers if p and p != task.id and (p, task.id) not in stated]
            self.assembly.link(task.id, fresh)
            count += len(fresh)
        if count:
            self.assembly.notes.append(f"Edges inferred from the files that jobs use: {count}.")


def _settings(node: XmlNode) -> _Settings:
    """Profiles and metadata by namespace and key. Only variables' names keep their case."""
    settings = {}
    for entry in node.all("profile", "metadata"):
        space = entry.attributes.get("namespace", entry.tag).lower()
        key = entry.attributes.get("key", "")
        settings[space, key if space == "env" else key.lower()] = entry.text
    return settings


def _transformation(node: XmlNode) -> _Transformation:
    stated = node.attributes
    return stated.get("namespace"), stated.get("name"), stated.get("version", "1.0")


def _location(url: str) -> str:
    return unquote(url.removeprefix("file://")) if url.startswith("file://") else url
