"""Add a plan's starts and releases to the numbered jobs, leaving the originals untouched."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct, structs

from wfxform.model.cluster import Cluster
from wfxform.model.errors import BadInput
from wfxform.model.plan import Split, SplitPlan, Stream
from wfxform.model.workflow import Task, TaskId
from wfxform.scheduling.jobs import Jobs


class Part(Struct, frozen=True, gc=False):
    """A part of a stream, which can be read once `producer` has done `share` of its work."""

    producer: int
    share: float


class Stop(Struct, frozen=True, gc=False):
    """After `share` of its work, an early run needs the job `release` to have ended."""

    share: float
    release: int
    """The reducer itself, for inputs that only its finish releases."""
    part: Part | None = None
    """What will do instead of the release."""


class Cut(Struct, frozen=True):
    """A split, in job numbers."""

    reducer: int
    start: int
    stops: tuple[Stop, ...]
    gate_s: float = 0.0
    """What its releases and streams add to the early run's work."""
    stdout_s: float = 0.0
    """What its stdout adds to a finish that adopts it."""


def awaited_by_starts(jobs: Jobs, cuts: Sequence[Cut]) -> Iterator[tuple[int, int]]:
    """Each deferred start, with each job that must have begun before it: the reducer's parents,
    or their early runs where it follows those.
    """
    starts = {cut.reducer: cut.start for cut in cuts}
    for cut in cuts:
        followed = {stop.part.producer for stop in cut.stops if stop.part}
        for parent in jobs.parents[cut.reducer]:
            yield cut.start, starts.get(parent, parent) if parent in followed else parent


def add_splits(
    jobs: Jobs, plan: SplitPlan, cluster: Cluster, index: Mapping[TaskId, int]
) -> tuple[Jobs, list[Cut]]:
    if plan.splits and not cluster.shares_files:
        raise BadInput(
            f"early start needs a filesystem that the jobs share, and storage is "
            f"{cluster.storage!r}. Simulate it with shared storage."
        )
    growing = _Growing(jobs, cluster, index)
    for task_id, priority in plan.priorities.items():
        growing.priority[growing.number(task_id)] = priority
    growing.urgent = max(growing.priority, default=0) + 1
    cuts = [growing.cut(split) for split in plan.splits]
    return growing.jobs(), cuts


class _Growing:
    def __init__(self, jobs: Jobs, cluster: Cluster, index: Mapping[TaskId, int]) -> None:
        self.base, self.index, self.overheads = jobs, index, cluster.overheads
        self.tasks, self.priority = list(jobs.tasks), list(jobs.priority)
        self.parents, self.runtime_s = list(jobs.parents), list(jobs.runtime_s)
        self.read_s, self.rows = list(jobs.read_s), dict(jobs.runtimes_by_machine_s)
        self.cores, self.memory_bytes = list(jobs.cores), list(jobs.memory_bytes)
        self.added_children: dict[int, list[int]] = {}
        self.early_work_s: dict[int, float] = {}
        self.lends = cluster.early_slot == "lent"
        self.urgent = 0

    def number(self, task_id: TaskId) -> int:
        if task_id not in self.index:
            raise BadInput(f"the plan names task {task_id}, which this workflow does not have.")
        return self.index[task_id]

    def cut(self, split: Split) -> Cut:
        reducer = self.number(split.reducer)
        task = self.tasks[reducer]
        if task.role != "plain":
            raise BadInput(f"the plan splits task {task.id} twice.")
        self.tasks[reducer] = structs.replace(task, role="finish", reducer=task.id)
        start_task = structs.replace(task, id=split.start_id, role="start", reducer=task.id)
        start = self._add(start_task, split.start_parents, like=reducer)
        release_of: dict[str, int] = {}
        for release in split.releases:
            added = Task(release.id, task.name, role="release", reducer=task.id)
            release_of |= dict.fromkeys(release.inputs, self._add(added, release.producers))
        streams = {stream.file: stream for stream in split.streams}
        first_needed: dict[int, float] = {}
        parts: list[Stop] = []
        share = 0.0
        for touch in split.touches:
            needed = share = min(1.0, max(share, touch.share))
            job = release_of.get(touch.file, reducer)
            if stream := streams.get(touch.file):
                parts += self._parts(stream, job)
                # However well it keeps up, this much work follows the producer's end.
                lag_s = stream.batch_s + self.overheads.stream_end_s
                lag = lag_s / max(lag_s, self.runtime_s[reducer]) if lag_s else 0.0
                needed = min(stream.reading[-1], max(share, 1 - lag))
            first_needed[job] = min(needed, first_needed.get(job, 1.0))
        for job, share in first_needed.items():
            behind_s = (1 - share) * (self.runtime_s[reducer] + self.read_s[reducer])
            for producer in self.parents[job] if job != reducer else ():
                self.early_work_s[producer] = max(self.early_work_s.get(producer, 0), behind_s)
        stops = [Stop(share, job) for job, share in first_needed.items()]
        if parts:
            stops = sorted([*parts, *stops], key=lambda stop: stop.share)
        streamed_bytes = sum(stream.size_bytes for stream in split.streams)
        gate_s = self.overheads.gate_s(len(split.releases), streamed_bytes)
        stdout_s = self.overheads.stdout_s_per_byte * split.stdout_bytes
        return Cut(reducer, start, tuple(stops), gate_s, stdout_s)

    def _parts(self, stream: Stream, release: int) -> list[Stop]:
        producer = self.number(stream.producer)
        steps = zip(stream.reading, stream.writing, strict=False)
        return [Stop(read, release, Part(producer, written)) for read, written in steps]

    def _add(self, task: Task, parents: tuple[TaskId, ...], like: int | None = None) -> int:
        job = len(self.tasks)
        self.tasks.append(task)
        self.parents.append(tuple(map(self.number, parents)))
        for parent in self.parents[job]:
            self.added_children.setdefault(parent, []).append(job)
        # The executor begins starts first. In a batch engine they rank below the producers.
        self.priority.append(self.urgent if like is None or self.lends else 0)
        self.runtime_s.append(self.overheads.release_s if like is None else self.runtime_s[like])
        self.read_s.append(0.0 if like is None else self.read_s[like])
        self.cores.append(int(not self.lends) if like is None else self.cores[like])
        self.memory_bytes.append(0 if like is None else self.memory_bytes[like])
        if like is not None and like in self.rows:
            self.rows[job] = self.rows[like]
        return job

    def jobs(self) -> Jobs:
        children = [*self.base.children, *[()] * (len(self.tasks) - len(self.base))]
        for parent, added in self.added_children.items():
            children[parent] = [*added, *children[parent]]
        return structs.replace(
            self.base,
            tasks=self.tasks,
            parents=self.parents,
            children=children,
            runtime_s=self.runtime_s,
            runtimes_by_machine_s=self.rows,
            read_s=self.read_s,
            cores=self.cores,
            memory_bytes=self.memory_bytes,
            priority=self.priority,
            early_work_s=self.early_work_s,
        )
