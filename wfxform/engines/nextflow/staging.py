"""The edges of a Nextflow run, from the files that were staged into each task.

A file lies in its producer's directory, unless `storeDir` has moved it. The producer's
`.command.run` then says where to, and which names.
"""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from os.path import getmtime
from pathlib import PurePath

from msgspec.structs import replace

from wfxform.engines.nextflow.trace_table import TraceRow
from wfxform.formats.assembly import Assembly
from wfxform.model.profile import ReadOrder
from wfxform.model.read_order import in_read_order
from wfxform.model.workflow import FileUse, Task, TaskId
from wfxform_wrapper.engines.nextflow.task_files import StagedInput, TaskFiles, in_task_directory

_UNSTAGED = re.compile(
    r'ls -1d (?P<names>.+?)" \| sort.*\n\s*(?:nxf_fs_\w+|rsync -rRl) "\$name" (?P<place>.+?)'
    r"(?: \|\| true)?$",
    re.M,
)


def add_staged_files(
    done: Mapping[TaskId, TraceRow], scripts: Mapping[TaskId, TaskFiles], assembly: Assembly
) -> set[tuple[str, str]]:
    """Returns the processes that this has linked, as child and parent."""
    by_hash = {row.short_hash: task_id for task_id, row in done.items()}
    stores = _Stores(done, scripts)
    outputs: dict[TaskId, dict[str, FileUse]] = {task_id: {} for task_id in done}
    inputs: dict[TaskId, list[FileUse]] = {task_id: [] for task_id in done}
    linked = set()
    for child, files in scripts.items():
        parents: dict[TaskId, None] = {}
        produced, joined = [], []
        for staged in _as_mentioned(files):
            size = os.path.getsize(staged.source) if os.path.isfile(staged.source) else None
            use, origin = FileUse(staged.source, size), in_task_directory(staged.source)
            if origin and (parent := by_hash.get(origin[0][-33:-24])):
                use, writers = FileUse(f"{parent}/{origin[1]}", size), [parent]
            else:
                writers = stores.writers(staged.source, child)
            if writers:
                outputs[writers[-1]][use.name] = use
                produced.append(staged.source)
            elif origin:
                assembly.skipped["staged file that collectFile or another run made"] += 1
                joined.append(staged.source)
            parents |= dict.fromkeys(writers)
            inputs[child].append(use)
        assembly.link(child, list(parents))
        if not (task := assembly.tasks[child]).unsplittable:
            assembly.tasks[child] = replace(task, unsplittable=_joining_obstacle(produced, joined))
        linked |= {(done[child].process, done[parent].process) for parent in parents}
    for task_id, task in assembly.tasks.items():
        uses = tuple(inputs[task_id]), tuple(outputs[task_id].values())
        assembly.tasks[task_id] = replace(
            task, inputs=uses[0], outputs=uses[1], has_ordered_inputs=True
        )
    return linked


def _as_mentioned(files: TaskFiles) -> list[StagedInput]:
    """Those that the script does not name come last, sorted by name."""
    staged = {each.name: each for each in files.inputs}
    command = Task(files.name, files.process, arguments=(files.script,))
    return [staged[name] for name in in_read_order(ReadOrder("arguments"), command, staged)]


def _joining_obstacle(produced: Sequence[str], joined: Sequence[str]) -> str | None:
    """No task is foreseen while a `collectFile` before it is open."""
    with suppress(OSError):
        if produced and joined and max(map(getmtime, joined)) > min(map(getmtime, produced)):
            return "Nextflow itself joins the files of one of its inputs, after the last has come"
    return None


class _Stores:
    def __init__(
        self, done: Mapping[TaskId, TraceRow], scripts: Mapping[TaskId, TaskFiles]
    ) -> None:
        self._done, self._scripts = done, scripts
        self._named: dict[str, list[TaskId]] = {}
        self._patterns: dict[str, list[TaskId]] = {}
        for task_id, files in scripts.items():
            for path in _stored_paths(files.runner):
                kind = self._patterns if re.search(r"[*?\[]", path) else self._named
                kind.setdefault(path, []).append(task_id)

    def writers(self, path: str, reader: TaskId) -> list[TaskId]:
        """Of several tasks whose pattern fits, those that name the file, if any does."""
        places = [path, *map(str, PurePath(path).parents)] if self._named else []
        found = [task_id for place in places for task_id in self._named.get(place, ())]
        found = found or [
            task_id
            for pattern, own in self._patterns.items()
            if fnmatchcase(path, pattern) and path.count("/") >= pattern.count("/")
            for task_id in own
        ]
        found = [task_id for task_id in found if self._came_before(task_id, reader)]
        name = os.path.basename(path)
        return [task_id for task_id in found if name in self._scripts[task_id].script] or found

    def _came_before(self, writer: TaskId, reader: TaskId) -> bool:
        first, second = self._done[writer], self._done[reader]
        if first.status != second.status:
            return first.status == "CACHED"
        return (first.submit_s or 0, first.line) < (second.submit_s or 0, second.line)


def _stored_paths(runner: str) -> Iterator[str]:
    """`scratch` unstages too, but to the task's own directory."""
    if found := _UNSTAGED.search(runner):
        with suppress(ValueError):
            (place,) = shlex.split(found["place"])
            if not in_task_directory(f"{place}/."):
                for pattern in shlex.split(found["names"]):
                    yield from (os.path.normpath(f"{place}/{n}") for n in _alternatives(pattern))


def _alternatives(pattern: str) -> Iterator[str]:
    """`a.{bam,bai}` is a.bam and a.bai."""
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        for choice in braces[1].split(","):
            yield from _alternatives(pattern[: braces.start()] + choice + pattern[braces.end() :])
    else:
        yield pattern
