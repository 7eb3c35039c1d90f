"""Name the files that other tasks may put in the working directory while a reducer runs early.

They matter only to a tool that lists that directory. A name that is left out makes the wrapper
discard the early run, so past a limit the list is given up: that costs time, never a byte.
"""

from collections.abc import Collection

from wfxform.model.workflow import TaskId, Workflow

MAX_NEIGHBOURS = 2000


def find_neighbours(
    workflow: Workflow, reducers: Collection[TaskId]
) -> dict[TaskId, tuple[str, ...]]:
    """Each reducer's own stream files, and what tasks that do not descend from it write."""
    found = _written_beside(workflow, _hopeful(workflow, reducers)) if reducers else {}
    neighbours = {}
    for reducer in reducers:
        task = workflow.tasks[reducer]
        streams = (name for name in (task.stdout, task.stderr) if name)
        names = dict.fromkeys((*streams, *found.get(reducer, ())))
        neighbours[reducer] = tuple(names)[:MAX_NEIGHBOURS]
    return neighbours


def _hopeful(workflow: Workflow, reducers: Collection[TaskId]) -> list[TaskId]:
    """No task before a reducer in the order descends from it, which rules most out at once."""
    wanted, hopeful = set(reducers), []
    written: set[str] = set()
    for task_id in workflow.order:
        task = workflow.tasks[task_id]
        if task_id in wanted and len(written) - len(task.inputs) <= MAX_NEIGHBOURS:
            hopeful.append(task_id)
        written.update(use.name for use in task.outputs)
    return hopeful


def _written_beside(workflow: Workflow, reducers: list[TaskId]) -> dict[TaskId, list[str]]:
    """One pass for all reducers: each has a bit, which its descendants inherit."""
    tasks = workflow.tasks
    bits = {reducer: 1 << index for index, reducer in enumerate(reducers)}
    own = {r: {use.name for use in (*tasks[r].inputs, *tasks[r].outputs)} for r in reducers}
    found: dict[TaskId, list[str]] = {reducer: [] for reducer in reducers}
    still_open = (1 << len(reducers)) - 1
    above: dict[TaskId, int] = {}
    for task_id in workflow.order:
        mask = bits.get(task_id, 0)
        for parent in workflow.parents[task_id]:
            mask |= above[parent]
        above[task_id] = mask
        outputs = tasks[task_id].outputs
        beside = still_open & ~mask if outputs else 0
        while beside:
            reducer = reducers[beside.bit_length() - 1]
            beside ^= bits[reducer]
            found[reducer] += [use.name for use in outputs if use.name not in own[reducer]]
            if len(found[reducer]) > MAX_NEIGHBOURS:
                del found[reducer]
                still_open ^= bits[reducer]
    return found
