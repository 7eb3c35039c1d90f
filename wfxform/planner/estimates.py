"""Make a workflow fit to simulate: its original form, with a runtime for every task."""

from msgspec.structs import replace

from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.workflow import Workflow
from wfxform.planner.candidates import ProfileIndex
from wfxform.planner.reading import profiled_runtime_s
from wfxform.planner.recover import recover_plan
from wfxform.sim.dag.edge_files import with_edge_files


def with_profiled_runtimes(workflow: Workflow, profiles: ProfileIndex) -> tuple[Workflow, int]:
    """The workflow, and how many of its tasks state no runtime and got their profile's."""
    timed = {}
    for task in workflow.tasks.values():
        profile = profiles.find(task)[0] if task.runtime_s is None else None
        if profile and (runtime_s := profiled_runtime_s(workflow, task, profile)) is not None:
            timed[task.id] = replace(task, runtime_s=runtime_s)
    return (replace(workflow, tasks={**workflow.tasks, **timed}) if timed else workflow), len(timed)


def original_of(record: Record, notes: list[str]) -> Workflow:
    """The workflow before any split, with files on the edges into its reducers."""
    workflow = record.graph()
    if any(task.role != "plain" for task in workflow.tasks.values()):
        workflow, _ = recover_plan(workflow)
        notes.append("This workflow is transformed already. The figures are for its original.")
    reducers = [task_id for task_id, parents in workflow.parents.items() if len(parents) > 1]
    workflow, changed = with_edge_files(workflow, reducers)
    if changed:
        notes.append(
            f"For {changed:,} of the reducers the record does not tell the parents' files apart. "
            "Each is taken to read one file from every parent."
        )
    return workflow


def matchable(profiles: list[Profile], record: Record) -> list[Profile]:
    """A record that holds no command lines can be matched by task type alone."""
    if any(task.arguments for task in record.workflow.tasks.values()):
        return profiles
    return [replace(profile, flags=(), tool=profile.name) for profile in profiles]


def as_written(workflow: Workflow, record: Record) -> Workflow:
    """The workflow for the planner. Priorities in the record of a run are taken to be the engine's
    defaults, which `transform` replaces, and not the user's own, which it keeps.
    """
    if record.is_description:
        return workflow
    tasks = {task_id: replace(task, priority=None) for task_id, task in workflow.tasks.items()}
    return replace(workflow, tasks=tasks)
