"""Write any workflow as a new Pegasus 5 file, with its catalogs inline."""

import math
import re
from collections.abc import Mapping, Sequence

from wfxform.formats.renaming import fit_names, renaming_notes
from wfxform.formats.yaml_nodes import collector_paused, serialize_yaml
from wfxform.formats.yaml_tree import TAG, MappingNode, Node, ScalarNode, SequenceNode
from wfxform.model.workflow import Executable, FileUse, Task, Workflow

_Value = str | int | None | Sequence["_Value"] | Mapping[str, "_Value"]
_Tool = tuple[str, Executable | None]
# The planner's YAML library takes more spellings for numbers and booleans than ours does.
_PLAINLY_TEXT = re.compile(r"(?![yYnN]$)(?:[A-Za-z_/]|--?[A-Za-z])[\w./-]*")
_NOT_IN_ID = r"[^0-9a-zA-Z_-]"


def render_new_pegasus(workflow: Workflow) -> tuple[bytes, list[str]]:
    """The file, and notes on what differs from `workflow`."""
    jobs = [task for task in workflow.tasks.values() if not task.is_subworkflow]
    ids = fit_names(workflow.tasks, _NOT_IN_ID, longest=180)
    names = fit_names((task.name for task in jobs), r"[^0-9a-zA-Z_.+-]")
    tools = _tool_names(jobs, names)
    notes = renaming_notes("Task ids", ids) + renaming_notes("Task types", names)
    if unknown := {task.name for task in jobs if not task.executable}:
        notes.append(f"Task types without a known program need a transformation: {len(unknown)}.")
    if any(re.search(r"""[\s'"]""", word) for task in jobs for word in task.arguments):
        notes.append("Arguments hold quotes or spaces: pass --split-arguments to `wfxform run`.")
    if implied := _implied_edges(workflow):
        notes.append(f"Pegasus will infer further edges from shared file names: {implied}.")
    replicas: list[_Value] = [
        {"lfn": name, "pfns": [{"site": "local", "pfn": place}]}
        for name, place in workflow.replicas.items()
    ]
    transformations: list[_Value] = [
        {**tool, "sites": [_site(executable)]}
        for (_, executable), tool in tools.items()
        if executable
    ]
    document: _Value = {
        "pegasus": "5.0",
        "name": re.sub(_NOT_IN_ID, "_", workflow.name) or "workflow",
        "replicaCatalog": {"replicas": replicas} if replicas else None,
        "transformationCatalog": {"transformations": transformations} if transformations else None,
        "jobs": [_job(task, ids[task.id], tools) for task in workflow.tasks.values()],
        "jobDependencies": [
            {"id": ids[parent], "children": [ids[child] for child in children]}
            for parent, children in workflow.children.items()
            if children
        ],
    }
    with collector_paused():
        return serialize_yaml(_node(document)), notes


def _tool_names(jobs: Sequence[Task], names: Mapping[str, str]) -> dict[_Tool, dict[str, _Value]]:
    """Tasks of one type that run different programs become versions of one transformation."""
    programs: dict[str, dict[Executable | None, None]] = {}
    for task in jobs:
        programs.setdefault(task.name, {})[task.executable] = None
    return {
        (name, executable): {"name": names[name], "version": str(number) if len(own) > 1 else None}
        for name, own in programs.items()
        for number, executable in enumerate(own, 1)
    }


def _site(executable: Executable) -> _Value:
    kind = "stageable" if executable.staged_name else "installed"
    return {"name": "local", "pfn": executable.path, "type": kind}


def _job(task: Task, job_id: str, tools: Mapping[_Tool, Mapping[str, _Value]]) -> _Value:
    what: Mapping[str, _Value]
    if task.is_subworkflow:
        kind = "condorWorkflow" if task.name.endswith(".dag") else "pegasusWorkflow"
        what = {"type": kind, "file": task.name}
    else:
        what = {"type": "job", **tools[task.name, task.executable]}
    profiles: dict[str, dict[str, _Value]] = {
        "env": dict(task.environment),
        "pegasus": {
            "cores": task.cores if task.cores > 1 else None,
            "memory": math.ceil(task.memory_bytes / 2**20) if task.memory_bytes else None,
            "runtime": None if task.runtime_s is None else _decimal(task.runtime_s),
        },
        "condor": {"priority": task.priority},
        "dagman": {"retry": task.retries},
    }
    stated = {space: own for space, own in profiles.items() if {*own.values()} - {None}}
    written = {use.name for use in task.outputs}
    read = {use.name for use in task.inputs}
    return {
        **what,
        "id": job_id,
        "arguments": task.arguments,
        "stdin": task.stdin,
        "stdout": task.stdout,
        "stderr": task.stderr,
        "profiles": stated or None,
        "uses": [
            *(_use(use, "input") for use in task.inputs if use.name not in written),
            *(_use(use, "inout" if use.name in read else "output") for use in task.outputs),
        ],
    }


def _use(use: FileUse, link: str) -> _Value:
    return {
        "lfn": use.name,
        "type": link,
        "metadata": None if use.size_bytes is None else {"size": use.size_bytes},
        "optional": use.optional or None,
        "stageOut": None if link == "input" else use.stage_out,
        "registerReplica": None if link == "input" else False,
    }


def _decimal(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _implied_edges(workflow: Workflow) -> int:
    count = 0
    for task in workflow.tasks.values():
        writers = {workflow.producers.get(use.name) for use in task.inputs}
        count += len(writers - {None, task.id, *workflow.parents[task.id]})
    return count


def _node(value: _Value) -> Node:
    if isinstance(value, str):
        return ScalarNode(f"{TAG}str", value, style=None if _PLAINLY_TEXT.fullmatch(value) else '"')
    if isinstance(value, int):
        return ScalarNode(TAG + type(value).__name__, str(value).lower())
    if isinstance(value, Mapping):
        kept = {key: item for key, item in value.items() if item is not None}
        keys, values = tuple(map(_node, kept)), tuple(map(_node, kept.values()))
        return MappingNode(f"{TAG}map", keys, values, "type" in value and "lfn" in value)
    items = [_node(item) for item in value or ()]
    return SequenceNode(
        f"{TAG}seq", items, flow_style=all(isinstance(i, ScalarNode) for i in items)
    )
