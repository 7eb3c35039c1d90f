"""Give a reducer one input from each parent, where its record does not.

A split is planned on files. But a Nextflow trace names none, and in the synthetic Montage
workflows all of mConcatFit's parents write the same two names.
"""

from collections.abc import Collection

from msgspec.structs import replace

from wfxform.model.workflow import FileUse, TaskId, Workflow


def with_edge_files(workflow: Workflow, reducers: Collection[TaskId]) -> tuple[Workflow, int]:
    """The workflow, and how many reducers got new inputs. Each reads as many bytes as before."""
    tasks, changed = dict(workflow.tasks), 0
    written: dict[TaskId, list[FileUse]] = {}
    for reducer in reducers:
        inputs = _inputs_by_parent(workflow, reducer)
        if any(parent is not None for parent, _ in inputs):
            changed += 1
            tasks[reducer] = replace(tasks[reducer], inputs=tuple(use for _, use in inputs))
        for parent, use in inputs:
            if parent is not None:
                written.setdefault(parent, []).append(use)
    for parent, uses in written.items():
        tasks[parent] = replace(tasks[parent], outputs=(*tasks[parent].outputs, *uses))
    return (replace(workflow, tasks=tasks) if changed else workflow), changed


def _inputs_by_parent(workflow: Workflow, reducer: TaskId) -> list[tuple[TaskId | None, FileUse]]:
    """The inputs that stay, and then the new ones, each with the parent that is to write it."""
    task, parents = workflow.tasks[reducer], workflow.parents[reducer]
    if not any(use.name in workflow.producers for use in task.inputs):
        tokens = [(parent, FileUse(f"{parent} to {reducer}", 0)) for parent in parents]
        return [*((None, use) for use in task.inputs), *tokens]
    writers: dict[str, list[TaskId]] = {}
    for parent in parents:
        for use in workflow.tasks[parent].outputs:
            writers.setdefault(use.name, []).append(parent)
    kept: list[tuple[TaskId | None, FileUse]] = []
    shares: dict[TaskId, int] = {}
    for use in task.inputs:
        its_writers = writers.get(use.name, [])
        if not its_writers or its_writers == [workflow.producers[use.name]]:
            kept.append((None, use))
            continue
        each, odd = divmod(use.size_bytes or 0, len(its_writers))
        for at, parent in enumerate(its_writers):
            shares[parent] = shares.get(parent, 0) + each + (at < odd)
    return [*kept, *((p, FileUse(f"{p} to {reducer}", size)) for p, size in shares.items())]
