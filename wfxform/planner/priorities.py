"""Make producers finish in the order in which their reducer reads them.

In the reverse order an early run waits for its first input until the end, and gains nothing.
"""

from collections.abc import Iterable

from wfxform.model.plan import Split
from wfxform.model.workflow import TaskId, Workflow


def priority_floor(workflow: Workflow) -> int:
    """At least what the Pegasus planner gives any of these jobs that has no priority.

    That is 10 times the job's depth in the planned workflow, where a transfer may precede every
    job, and a few jobs prepare the site.
    """
    level: dict[TaskId, int] = {}
    for task_id in workflow.order:
        level[task_id] = 1 + max(map(level.__getitem__, workflow.parents[task_id]), default=0)
    return 10 * (2 * max(level.values(), default=0) + 4)


def producer_priorities(
    workflow: Workflow, splits: Iterable[Split], floor: int | None = None
) -> dict[TaskId, int]:
    """All of one reducer's producers go before the next one's, so few early runs wait at once.

    A producer that two reducers share follows the first; one that has a priority keeps it.
    """
    producers = workflow.producers
    in_order = dict.fromkeys(producers[touch.file] for split in splits for touch in split.touches)
    top = len(in_order) + (priority_floor(workflow) if floor is None else floor)
    return {
        producer: top - rank
        for rank, producer in enumerate(in_order)
        if workflow.tasks[producer].priority is None
    }
