"""Turn a plan into tasks: a start and releases are added, and the reducer becomes the finish.

The finish keeps the reducer's id, parents, files and resources, so retry, rescue, data reuse
and cleanup see what they saw before. Added jobs write nothing and have no children.
"""

from collections.abc import Container
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.plan import Split, SplitPlan, Stream
from wfxform.model.workflow import Executable, Task, TaskId, Workflow
from wfxform.planner.priorities import priority_floor
from wfxform.planner.wrapper_options import spell
from wfxform_wrapper.options import expectation_s
from wfxform_wrapper.sandbox.directory import Sandbox

SPOOL_DIRECTORY = ".wfxform"


class Wrapper(Struct, frozen=True):
    path: str = "wfxform-wrap"
    gate: str | None = None
    timeout_s: int | None = None


def apply_plan(workflow: Workflow, plan: SplitPlan, wrapper: Wrapper) -> Workflow:
    if not plan.splits and not plan.priorities:
        return workflow
    splits = {split.reducer: split for split in plan.splits}
    stated = (task.priority or 0 for task in workflow.tasks.values())
    urgent = min(max(priority_floor(workflow), *plan.priorities.values(), *stated) + 1, 2**31 - 1)
    tasks: dict[TaskId, Task] = {}
    parents = dict(workflow.parents)
    for task in workflow.tasks.values():
        if split := splits.get(task.id):
            growing = {s.file: _growing(workflow, s, splits) for s in split.streams}
            start, finish = _start_and_finish(task, split, wrapper, growing)
            tasks[start.id] = start
            parents[start.id] = split.start_parents
            tasks.update((added.id, added) for added in _releases(task, split, wrapper, urgent))
            parents.update((release.id, release.producers) for release in split.releases)
            task = finish
        priority = plan.priorities.get(task.id)
        tasks[task.id] = task if priority is None else replace(task, priority=priority)
    return replace(workflow, tasks=tasks, parents=parents)


def _growing(
    workflow: Workflow, stream: Stream, splits: Container[TaskId]
) -> list[tuple[str, str]]:
    """A producer that starts early writes the file in its sandbox first."""
    name, producer = stream.file, workflow.tasks[stream.producer]
    if producer.id not in splits and producer.role != "finish":
        return [("growing", name)]
    sandbox = Sandbox(f"{_spool(producer)[1]}/run.0")
    captured = {producer.stderr: sandbox.stderr, producer.stdout: sandbox.stdout}
    return [("growing", name), ("source", captured.get(name, sandbox.place_of(name)))]


def _start_and_finish(
    task: Task, split: Split, wrapper: Wrapper, growing: dict[str, list[tuple[str, str]]]
) -> tuple[Task, Task]:
    tool = task.executable
    staged = (replace(tool, requires=()), *tool.requires) if tool and tool.staged_name else ()
    executable = Executable(wrapper.path, requires=staged)
    command = ("--", tool.command if tool else task.name, *task.arguments)
    late = dict.fromkeys(touch.file for touch in split.touches)
    # Staged programs lie in the working directory, so the sandbox needs them like any input.
    implied = (task.stdin, *(program.staged_name for program in staged))
    ready = dict.fromkeys(n for n in (*split.ready_inputs, *implied) if n and n not in late)
    outputs = (use.name for use in task.outputs if use.name not in (task.stdout, task.stderr))
    common = [
        *(("output", name) for name in outputs),
        *([("stdin", task.stdin)] if task.stdin else []),
        *(("env", name) for name, _ in task.environment),
    ]
    expect_s = expectation_s(split.wait_s, has_streams=bool(growing))
    pipes = ["--pipes"] if split.as_pipes else []
    start_options = [
        _spool(task),
        *([("gate", wrapper.gate)] if wrapper.gate else []),
        *([("timeout", str(wrapper.timeout_s))] if wrapper.timeout_s else []),
        *([("expect", str(expect_s))] if expect_s else []),
        *(option for name in late for option in (("input", name), *growing.get(name, ()))),
        *(("ready", name) for name in ready),
        *common,
        *(("neighbour", name) for name in split.neighbours),
    ]
    runtime_s = max(split.runtime_s or 0.0, task.runtime_s or 0.0)
    finish_options = [
        _spool(task),
        *([("max-wait", str(max(600, ceil(10 * runtime_s))))] if runtime_s else []),
        *(("input", name) for name in (*late, *ready)),
        *common,
    ]
    start = Task(
        id=split.start_id,
        name=f"{task.name}-start",
        # Declaring a late input would let the engine infer the very edge that was cut.
        inputs=tuple(use for use in task.inputs if use.name not in late),
        arguments=(*spell("start", start_options), *pipes, *command),
        executable=executable,
        environment=task.environment,
        cores=task.cores,
        memory_bytes=task.memory_bytes,
        runtime_s=task.runtime_s,
        condor=task.condor,
        priority=0,  # Below the producers: in a batch engine it would hold a slot that they need.
        role="start",
        reducer=task.id,
    )
    arguments = (*spell("finish", finish_options), *command)
    return start, replace(
        task, arguments=arguments, executable=executable, role="finish", reducer=task.id
    )


def _releases(task: Task, split: Split, wrapper: Wrapper, priority: int) -> list[Task]:
    uses = {use.name: use for use in task.inputs}
    return [
        Task(
            id=release.id,
            name=f"{task.name}-release",
            inputs=tuple(uses[name] for name in release.inputs),
            arguments=spell("release", [_spool(task), *(("input", n) for n in release.inputs)]),
            executable=Executable(wrapper.path),
            priority=priority,
            role="release",
            reducer=task.id,
        )
        for release in split.releases
    ]


def _spool(task: Task) -> tuple[str, str]:
    return "spool", f"{SPOOL_DIRECTORY}/{task.id}"
