"""The record of a run under Pegasus, cut down to the workflow that its user wrote.

The planner renames every job and adds its own, so `transform` would not know the record's tasks.
What staging and cleanup took stays in the makespan, as time that no task explains.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from wfxform.model.record import Record
from wfxform.model.trace import Trace
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform.planner.recover import unwrapped
from wfxform_wrapper.protocol.spool import Outcome


def users_jobs(
    record: Record, jobs: Mapping[TaskId, Task], outcomes: Mapping[TaskId, Outcome]
) -> Record | None:
    """`jobs` has the workflow's job for each node that ran just one, and `outcomes` are by node.

    A cluster of jobs stays one task, under its node's name. None if two tasks would share an id.
    """
    graph, trace = record.workflow, record.trace
    ids = {node: node for node in graph.tasks} | {node: job.id for node, job in jobs.items()}
    if len(set(ids.values())) < len(ids):
        return None
    added = {node: job.role for node, job in jobs.items() if job.is_added}
    passed = record.engine_jobs | {node for node, role in added.items() if role == "release"}
    tasks, parents = {}, {}
    for node, task in graph.tasks.items():
        if node in record.engine_jobs or node in added:
            continue
        if node in jobs and jobs[node].role == "finish":
            task = _as_reducer(task, unwrapped(jobs[node], graph), outcomes.get(node))
        tasks[ids[node]] = replace(task, id=ids[node])
        before = _parents_past(graph, node, passed)
        parents[ids[node]] = tuple(ids[parent] for parent in before if parent not in added)
    if not tasks:
        return None
    hosts = {span.machine for span in trace.spans if span.task not in passed} if trace else ()
    return replace(
        record,
        workflow=Workflow(graph.name, tasks, parents, source=graph.source),
        machines=tuple(machine for machine in record.machines if machine.name in hosts),
        trace=trace and _renamed(trace, ids),
    )


def _as_reducer(finish: Task, original: Task, outcome: Outcome | None) -> Task:
    """Only the outcome tells whether the finish or the early run did the work."""
    runtime_s = None
    if outcome:
        own_s = max(0.0, (finish.runtime_s or 0.0) - outcome.waited_s)
        runtime_s = round(own_s + (outcome.usage.busy_s if outcome.usage else 0.0), 3)
    return replace(
        finish, arguments=original.arguments, executable=original.executable, runtime_s=runtime_s
    )


def _parents_past(graph: Workflow, node: TaskId, passed: Collection[TaskId]) -> list[TaskId]:
    """The planner drops an edge that a path through one of its own jobs implies."""
    found, seen = list(graph.parents[node]), set(graph.parents[node])
    for parent in found:
        if parent in passed:
            found += (one for one in graph.parents[parent] if one not in seen)
            seen.update(graph.parents[parent])
    return [parent for parent in found if parent not in passed]


def _renamed(trace: Trace, ids: Mapping[TaskId, TaskId]) -> Trace:
    spans = (
        replace(span, task=ids[span.task], reducer=ids.get(span.reducer or "", span.reducer))
        for span in trace.spans
    )
    return replace(
        trace,
        spans=tuple(spans),
        parents={ids[node]: tuple(ids[p] for p in some) for node, some in trace.parents.items()},
        early_runs=tuple(replace(one, reducer=ids[one.reducer]) for one in trace.early_runs),
        failed=tuple(ids[node] for node in trace.failed),
    )
