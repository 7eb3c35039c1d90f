"""Turn the jobs of a Pegasus workflow into tasks, with the edges that the planner would see."""

import re
from collections.abc import Iterator
from typing import cast

from wfxform.engines.pegasus.catalogs import Catalogs, ToolName, tool_name
from wfxform.engines.pegasus.hooks import is_zipapp_input
from wfxform.engines.pegasus.launch import Launches
from wfxform.engines.pegasus.nodes import Fields, YamlSource
from wfxform.engines.pegasus.profiles import read_profiles
from wfxform.engines.pegasus.properties import KINDS
from wfxform.engines.pegasus.pruning import is_tie
from wfxform.formats.yaml_tree import Node
from wfxform.model.quoting import may_be_misread
from wfxform.model.workflow import FileUse, Role, Task, TaskId, Workflow

# The metadata that marks the jobs of a split.
ROLE_KEY, REDUCER_KEY, FORMAT_KEY = "wfxform.role", "wfxform.reducer", "wfxform.format"
FORMAT = "1"

_SUBWORKFLOWS = ("pegasusWorkflow", "condorWorkflow")
_COMMON_KEYS = {"name", "version", "profiles", "hooks", "metadata"}
_WORKFLOW_KEYS = {"pegasus", "jobs", "jobDependencies", *_COMMON_KEYS}
_WORKFLOW_KEYS |= {kind.inline_key for kind in KINDS}
_JOB_KEYS = {"type", "id", "namespace", "file", "nodeLabel", "arguments", "uses", *_COMMON_KEYS}
_JOB_KEYS |= {"stdin", "stdout", "stderr"}
_USE_KEYS = {"lfn", "type", "size", "metadata", "optional", "stageOut", "registerReplica", "bypass"}
_USE_KEYS |= {"namespace", "version", "executable", "forPlanning"}
_USABLE_ID = re.compile(r"(?!\.\.?$)[^\s/\x00-\x1f]{1,200}")


def workflow_fields(source: YamlSource, root: Node) -> Fields:
    fields = source.fields(root, "a Pegasus workflow")
    if "jobs" not in fields:
        raise source.error(root, 'is not a Pegasus workflow: it has no "jobs".')
    version = source.required(fields, "pegasus", root, "the workflow")
    if version.partition(".")[0] != "5":
        raise source.error(
            fields["pegasus"],
            f"is of Pegasus {version!r}; only 5 can be read. Write it again with Pegasus 5.",
        )
    source.refuse_unknown(fields, _WORKFLOW_KEYS, "a workflow")
    return fields


def read_workflow(source: YamlSource, fields: Fields, catalogs: Catalogs) -> Workflow:
    launches = Launches(source, catalogs, read_profiles(source, fields.get("profiles")))
    tasks: dict[TaskId, Task] = {}
    for node in source.items(fields["jobs"], "jobs"):
        task = _read_job(source, node, launches)
        if (first := tasks.setdefault(task.id, task)) is not task:
            problem = f"the id {task.id} is taken by the job on line {first.line}. Change one."
            raise source.error(node, problem)
    if not tasks:
        raise source.error(fields["jobs"], "the workflow has no jobs.")
    parents = _stated_parents(source, fields.get("jobDependencies"), tasks)
    if catalogs.properties.get("pegasus.parser.dax.data.dependencies", "").lower() != "false":
        _infer_parents(tasks, parents)
    workflow = Workflow(
        name=source.optional(fields, "name") or source.path.stem,
        tasks=tasks,
        parents={child: tuple(found) for child, found in parents.items()},
        replicas=catalogs.replicas(_unwritten_inputs(tasks)),
        source=str(source.path),
    )
    _ = workflow.order  # Refuses a cycle.
    return workflow


def _read_job(source: YamlSource, node: Node, launches: Launches) -> Task:
    job = source.fields(node, "a job")
    job_id = source.required(job, "id", node, "a job")
    if not _USABLE_ID.fullmatch(job_id):
        raise source.error(job["id"], f"{job_id!r} cannot be an id. Use letters, digits, - and _.")
    source.refuse_unknown(job, _JOB_KEYS, "a job")
    kind = source.optional(job, "type") or "job"
    is_subworkflow = kind in _SUBWORKFLOWS
    if is_subworkflow:
        tool = ToolName(kind, source.required(job, "file", node, f"job {job_id}"), None)
    elif kind == "job":
        tool = tool_name(source, job, node, f"job {job_id}")
    else:
        known = ", ".join(("job", *_SUBWORKFLOWS))
        raise source.error(job["type"], f"job {job_id} has the type {kind!r}. Use one of {known}.")
    launch = launches.of(tool, read_profiles(source, job["profiles"]) if "profiles" in job else {})
    inputs, outputs, obstacle = _read_uses(source, job.get("uses"))
    role, reducer = _read_role(source, job["metadata"]) if "metadata" in job else ("plain", None)
    if role != "plain":
        inputs = tuple(use for use in inputs if not is_tie(use.name))
        outputs = tuple(use for use in outputs if not is_tie(use.name))
    if role != "plain" and launch.executable:
        # The writer declares staged programs twice; the model has them as programs alone.
        staged = {program.staged_name for program in launch.executable.requires}
        inputs = tuple(use for use in inputs if use.name not in staged)
    words = source.items(job.get("arguments"), "arguments")
    arguments = tuple([source.text(word, "an argument") for word in words])
    if launches.states_data_configuration and may_be_misread(arguments, outputs):
        obstacle = "its command has quoting, which Pegasus would read differently if it were longer"
    return Task(
        id=job_id,
        name=tool.name,
        inputs=inputs,
        outputs=outputs,
        arguments=arguments,
        executable=launch.executable,
        environment=launch.environment,
        stdin=source.optional(job, "stdin"),
        stdout=source.optional(job, "stdout"),
        stderr=source.optional(job, "stderr"),
        priority=launch.priority,
        retries=launch.retries,
        cores=launch.cores,
        memory_bytes=launch.memory_bytes,
        runtime_s=launch.runtime_s,
        condor=launch.condor,
        role=role,
        reducer=reducer,
        is_subworkflow=is_subworkflow,
        unsplittable="it is a sub-workflow" if is_subworkflow else launch.obstacle or obstacle,
        line=node.line,
    )


def _read_uses(
    source: YamlSource, node: Node | None
) -> tuple[tuple[FileUse, ...], tuple[FileUse, ...], str | None]:
    inputs: dict[str, FileUse] = {}
    outputs: dict[str, FileUse] = {}
    for item in source.items(node, "uses"):
        use = source.fields(item, "an entry of uses")
        name = source.required(use, "lfn", item, "a file")
        source.refuse_unknown(use, _USE_KEYS, "an entry of uses")
        link = source.required(use, "type", item, "a file").lower()
        if link not in ("input", "output", "inout", "checkpoint", "none"):
            raise source.error(item, f"{name!r} has the type {link!r}. Use input or output.")
        size = _size_bytes(source, use) if "size" in use or "metadata" in use else None
        optional = link == "checkpoint" or source.flag(use, "optional", False)
        if link not in ("output", "none") and not is_zipapp_input(name):
            inputs[name] = FileUse(name, size, optional)
        if link not in ("input", "none"):
            outputs[name] = FileUse(name, size, optional, source.flag(use, "stageOut", True))
    changed = next((name for name in outputs if name in inputs), None)
    obstacle = changed and f"it changes {changed!r} in place (a checkpoint or inout file)"
    return tuple(inputs.values()), tuple(outputs.values()), obstacle


def _size_bytes(source: YamlSource, use: Fields) -> int | None:
    node = use.get("size") or source.fields(use.get("metadata"), "metadata").get("size")
    stated = node and re.fullmatch(r"(\d{1,18})(\.0*)?", source.text(node, "size"))
    return int(stated[1]) if stated else None


def _read_role(source: YamlSource, node: Node) -> tuple[Role, TaskId | None]:
    metadata = source.fields(node, "metadata")
    role = source.optional(metadata, ROLE_KEY)
    if role is None:
        return "plain", None
    if source.optional(metadata, FORMAT_KEY) not in (None, FORMAT):
        raise source.error(node, "this job was split by a newer wfxform. Upgrade wfxform.")
    if role not in ("start", "release", "finish"):
        raise source.error(node, f"{ROLE_KEY} is {role!r}. Transform the original workflow again.")
    return cast(Role, role), source.required(metadata, REDUCER_KEY, node, "this job's metadata")


def _stated_parents(
    source: YamlSource, node: Node | None, tasks: dict[TaskId, Task]
) -> dict[TaskId, dict[TaskId, None]]:
    def unknown(at: Node, job_id: str) -> Exception:
        return source.error(
            at, f"a dependency names {job_id!r}, but no job has that id. Correct or remove it."
        )

    parents: dict[TaskId, dict[TaskId, None]] = {task_id: {} for task_id in tasks}
    for item in source.items(node, "jobDependencies"):
        dependency = source.fields(item, "a dependency")
        parent = source.required(dependency, "id", item, "a dependency")
        source.refuse_unknown(dependency, {"id", "children"}, "a dependency")
        if parent not in tasks:
            raise unknown(item, parent)
        for child_node in source.items(dependency.get("children"), "children"):
            child = source.text(child_node, "a child")
            if child not in tasks:
                raise unknown(child_node, child)
            # An added job's edge to its finish is a tie, which is for the planner alone.
            reducer = tasks[parent].reducer if tasks[parent].is_added else None
            if not reducer or reducer not in (child, tasks[child].reducer):
                parents[child][parent] = None
    return parents


def _infer_parents(tasks: dict[TaskId, Task], parents: dict[TaskId, dict[TaskId, None]]) -> None:
    """As in the planner, a file's reader follows the last job in the file that writes it."""
    writers: dict[str, TaskId] = {}
    for task in tasks.values():
        in_place = {use.name for use in task.inputs} if task.unsplittable else ()
        for use in task.outputs:
            if use.name not in in_place:
                writers[use.name] = task.id
    for task in tasks.values():
        for use in task.inputs:
            if use.name in writers:
                parents[task.id][writers[use.name]] = None


def _unwritten_inputs(tasks: dict[TaskId, Task]) -> Iterator[str]:
    written = {use.name for task in tasks.values() for use in task.outputs}
    for task in tasks.values():
        yield from (use.name for use in task.inputs if use.name not in written)
