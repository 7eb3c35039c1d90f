"""Take a transformed workflow apart into the original and its plan, for those who play plans."""

from msgspec.structs import replace

from wfxform.model.errors import BadInput
from wfxform.model.plan import Release, Split, SplitPlan
from wfxform.model.workflow import Executable, Task, TaskId, Workflow
from wfxform.planner.reading import even_touches
from wfxform.planner.streams import even_streams
from wfxform.planner.wrapper_options import OPTION_FILE, named_by


def recover_plan(workflow: Workflow) -> tuple[Workflow, SplitPlan]:
    """A workflow keeps the order of touches but not their times, so even work is assumed.

    Producers keep their priorities, which cannot be told from a user's own.
    """
    starts: dict[TaskId | None, Task] = {}
    releases: dict[TaskId | None, list[Release]] = {}
    tasks: dict[TaskId, Task] = {}
    for task in workflow.tasks.values():
        if task.role != "plain":
            inputs = (use for use in task.inputs if not OPTION_FILE.fullmatch(use.name))
            task = replace(task, inputs=tuple(inputs))
        if task.role == "start":
            starts[task.reducer] = task
        elif task.role == "release":
            names = tuple(use.name for use in task.inputs)
            release = Release(task.id, names, workflow.parents[task.id])
            releases.setdefault(task.reducer, []).append(release)
        else:
            tasks[task.id] = unwrapped(task, workflow) if task.role == "finish" else task
    splits = (
        _split(workflow, starts[task_id], tasks[task_id], releases.get(task_id, []))
        for task_id in workflow.order
        if task_id in starts and task_id in tasks
    )
    original = replace(
        workflow,
        tasks=tasks,
        parents={
            task_id: tuple(parent for parent in workflow.parents[task_id] if parent in tasks)
            for task_id in tasks
        },
        replicas={n: p for n, p in workflow.replicas.items() if not OPTION_FILE.fullmatch(n)},
    )
    return original, SplitPlan(tuple(splits))


def _split(workflow: Workflow, start: Task, reducer: Task, releases: list[Release]) -> Split:
    late = [name for release in releases for name in release.inputs]
    return Split(
        reducer=reducer.id,
        start_id=start.id,
        start_parents=workflow.parents[start.id],
        ready_inputs=tuple(use.name for use in start.inputs),
        releases=tuple(releases),
        touches=even_touches(late),
        runtime_s=reducer.runtime_s,
        streams=even_streams(workflow, late, named_by(start, "growing", late)),
        as_pipes="--pipes" in start.arguments,
    )


def unwrapped(finish: Task, workflow: Workflow) -> Task:
    if "--" not in finish.arguments[:-1]:
        problem = f'job {finish.id} has no command after "--". Transform the original again.'
        raise BadInput(problem, workflow.source, finish.line)
    program, *arguments = finish.arguments[finish.arguments.index("--") + 1 :]
    staged = finish.executable.requires if finish.executable else ()
    executable = None if program == finish.name else Executable(program)
    if staged:
        executable = replace(staged[0], requires=staged[1:])
    return replace(
        finish,
        arguments=tuple(arguments),
        executable=executable,
        role="plain",
        reducer=None,
    )
