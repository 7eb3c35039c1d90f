r"""Turn the tasks that are to run into engine jobs, and each job's order.

    A    B    C
    |\.. |\.. |\..> R.start     dots: it waits until they have begun, and they release to it
    +----R----+

Releases become part of their producers' jobs. A start keeps its slot while it waits, so it begins
only when every parent of its reducer has a slot: then it waits for nothing but running jobs. Where
it streams from a parent that starts early too, that parent's start stands for the parent.
"""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from heapq import heapify, heappop, heappush
from typing import Literal

from msgspec import Struct

from wfxform.engines.batch.job_files import Order, Output
from wfxform.engines.runs.directory import Logs, RunDirectory
from wfxform.engines.runs.early_runs import wrapper_command, wrapper_options
from wfxform.engines.runs.files import Stamp
from wfxform.engines.runs.jobs import PreparedJobs
from wfxform.engines.runs.options import RunOptions
from wfxform.model.labels import labelled_as
from wfxform.model.workflow import Role, Task, TaskId


class BatchJob(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What the engine and the client know of a job. Jobs go by their place in the submission."""

    task: TaskId
    name: str
    role: Role = "plain"
    reducer: TaskId | None = None
    recipe: str = ""
    named: dict[str, Stamp] | None = None
    after: tuple[int, ...] = ()
    """The jobs that must have succeeded."""
    after_begun: tuple[int, ...] = ()
    """For a start: the jobs that must have a slot, or have had one."""
    priority: int = 0
    cores: int = 1
    memory_bytes: int | None = None
    condor: tuple[tuple[str, str], ...] = ()

    @property
    def labelled_as(self) -> str:
        return labelled_as(self.name, self.role)


def plan_jobs(
    jobs: PreparedJobs,
    reused: Container[TaskId],
    directory: RunDirectory,
    options: RunOptions,
    logs: Logs,
) -> list[tuple[BatchJob, Order]]:
    """Every job after those that it waits for, and otherwise by priority, as Slurm needs them."""
    planner = _Planner(jobs, reused, directory, options, logs)
    return [planner.job(task) for task in planner.tasks]


def removable(jobs: PreparedJobs) -> dict[str, list[TaskId]]:
    """The files that cleanup may remove, each with the tasks that must succeed first."""
    users: defaultdict[str, list[TaskId]] = defaultdict(list)
    for task in (job.task for job in jobs.by_id.values() if not job.task.is_added):
        for use in (*task.inputs, *task.outputs):
            if use.name not in jobs.sources or not jobs.sources[use.name].is_program:
                users[use.name].append(task.id)
    return dict(users)


class _Planner:
    def __init__(
        self,
        jobs: PreparedJobs,
        reused: Container[TaskId],
        directory: RunDirectory,
        options: RunOptions,
        logs: Logs,
    ) -> None:
        self._jobs, self._directory, self._options, self._logs = jobs, directory, options, logs
        self._parents = jobs.workflow.parents
        every = [job.task for job in jobs.by_id.values()]
        own = {task.id: task for task in every if not task.is_added and task.id not in reused}
        self._starts = {
            task.reducer: task
            for task in every
            # With every parent reused, the finish is ready at once and nothing could be gained.
            if task.role == "start"
            and task.reducer in own
            and any(parent in own for parent in self._parents[task.reducer])
        }
        # Starts go last: where a site gives all jobs the least priority, niceness changes nothing.
        self.tasks = list(_by_priority(own, jobs))
        starts = [self._starts[task.id] for task in self.tasks if task.id in self._starts]
        self.tasks += starts
        self._number = {task.id: number for number, task in enumerate(self.tasks)}
        self._wanted = {use.name for task in every for use in task.outputs if use.stage_out}
        self._read = {use.name for task in every for use in task.inputs}
        self._last_writer = {use.name: task.id for task in self.tasks for use in task.outputs}
        self._releases: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
        self._streams: dict[TaskId, dict[str, int | None]] = {}
        self._upstream: dict[TaskId, set[int]] = {}
        self._start_waits: dict[TaskId, tuple[tuple[int, ...], tuple[int, ...]]] = {}
        self._awaited_by: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        self._producers = {start.id: self._assign(start) for start in starts}

    def job(self, task: Task) -> tuple[BatchJob, Order]:
        job, number = self._jobs.by_id[task.id], self._number[task.id]
        # An early run must fit wherever its reducer does, and see the same limits.
        owner = self._jobs.by_id[task.reducer or task.id].task
        after, after_begun = self._start_waits.get(task.id) or (tuple(self._numbers(task.id)), ())
        argv = wrapper_command(job, self._options.gate) if task.reducer else job.argv
        attempt, log = self._logs.next_attempt(task.id)
        retries = self._options.retries if task.retries is None else task.retries
        batch_job = BatchJob(
            task=task.id,
            name=task.name,
            role=task.role,
            reducer=task.reducer,
            recipe=job.recipe,
            named=job.named,
            after=after,
            after_begun=after_begun,
            priority=task.priority or 0,
            cores=owner.cores,
            memory_bytes=owner.memory_bytes,
            condor=owner.condor,
        )
        return batch_job, Order(
            role=task.role,
            work=str(self._directory.work),
            output=str(self._directory.output),
            program=argv[0] if task.reducer else job.program,
            argv=argv,
            environment=owner.environment,
            stdin=task.stdin,
            stdout=task.stdout,
            stderr=task.stderr,
            log=log.rpartition(".")[0],
            first_attempt=attempt,
            retries=0 if task.is_added else max(0, retries),
            parents=after,
            outputs=tuple(self._outputs(task)),
            releases=self._releases.get(number, {}),
            awaited_by=tuple(self._awaited_by.get(number, ())),
            spool=self._spool(task) if task.reducer else "",
            producers=self._producers.get(task.id, {}),
            streams=self._streams.get(task.id, {}),
        )

    def _numbers(self, task_id: TaskId) -> list[int]:
        """Of the task's own parents that are to run."""
        numbers = (self._number.get(parent) for parent in self._parents[task_id])
        return sorted(n for n in numbers if n is not None and not self.tasks[n].is_added)

    def _waits(self, start: Task, begun: list[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        after = set(self._numbers(start.id))
        # Implied by their having begun, but it lets the engine drop a start that is of no use.
        for job in (self.tasks[number].id for number in begun):
            after.update(
                self._start_waits[job][0] if job in self._start_waits else self._numbers(job)
            )
        return tuple(sorted(after)), tuple(n for n in begun if n not in after)

    def _spool(self, task: Task) -> str:
        work = self._directory.work
        return f"{work}/{wrapper_options(self._jobs, task, work).spool}"

    def _assign(self, start: Task) -> dict[str, int]:
        """Give each late input to the last parent that writes it, to release."""
        assert start.reducer
        options = wrapper_options(self._jobs, start, self._directory.work)
        late, spool = set(map(os.path.normpath, options.inputs)), self._spool(start)
        parents = self._numbers(start.reducer)
        producers = {
            use.name: number
            for number in parents
            for use in self.tasks[number].outputs
            if use.name in late
        }
        for number in parents:
            self._releases[number][spool] = []
        for file, number in producers.items():
            self._releases[number][spool].append(file)
        growing = [file for file in map(os.path.normpath, options.growing) if file in producers]
        early = {producers[file]: self._start_of(producers[file]) for file in growing}
        self._streams[start.id] = {file: early[producers[file]] for file in growing}
        # Whatever ends an early run is to end those that follow it, too.
        followed = list(filter(None, early.values()))
        upstream = {n for one in followed for n in (one, *self._upstream[self.tasks[one].id])}
        self._upstream[start.id] = upstream.union(parents)
        for number in upstream:
            self._releases[number].setdefault(spool, [])
        self._start_waits[start.id] = self._waits(start, [early.get(n) or n for n in parents])
        awaited = set(self._start_waits[start.id][1])
        for number in awaited:
            self._awaited_by[number].append((self._number[start.id], len(awaited)))
        return producers

    def _start_of(self, number: int) -> int | None:
        start = self._starts.get(self.tasks[number].id)
        return self._number[start.id] if start else None

    def _outputs(self, task: Task) -> Iterator[Output]:
        inputs = {use.name for use in task.inputs}
        for use in task.outputs:
            delivery: Literal["", "copy", "link"] = ""
            if use.name in self._wanted and self._last_writer[use.name] == task.id:
                delivery = "copy" if use.name in self._read else "link"
            yield Output(use.name, use.optional, use.name in inputs, delivery)


def _by_priority(tasks: Mapping[TaskId, Task], jobs: PreparedJobs) -> Iterator[Task]:
    """Of the tasks whose parents have been listed: by priority, then in the workflow's order."""
    workflow = jobs.workflow
    keys = {
        task_id: (-(tasks[task_id].priority or 0), position, task_id)
        for position, task_id in enumerate(workflow.tasks)
        if task_id in tasks
    }
    unmet = {task: sum(parent in tasks for parent in workflow.parents[task]) for task in tasks}
    ready = [keys[task] for task, count in unmet.items() if not count]
    heapify(ready)
    while ready:
        task_id = heappop(ready)[-1]
        yield tasks[task_id]
        for child in filter(tasks.__contains__, workflow.children[task_id]):
            unmet[child] -= 1
            if not unmet[child]:
                heappush(ready, keys[child])
