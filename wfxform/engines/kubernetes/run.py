"""One registered run: its graph, its tasks, and what its strategy has learned.

Every change that must outlast the server is an `Entry`, so a journal's replay makes the same run.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct

from wfxform.engines.kubernetes.batches import Batches
from wfxform.engines.kubernetes.journal import (
    Entry,
    GraphChanged,
    PodBound,
    PodEnded,
    Registered,
    Submitted,
    Withdrawn,
)
from wfxform.engines.kubernetes.messages import Edge, Vertex
from wfxform.engines.kubernetes.objects import Pod, whole_cores
from wfxform.engines.kubernetes.process_graph import process_children
from wfxform.labels.learner import LabelLearner
from wfxform.model.labels import Knowledge, Observation
from wfxform.model.resources import Consumption
from wfxform.model.trace import Span, Trace
from wfxform.model.workflow import Task


class PodAttempt(Struct):
    """One pod's try at a task."""

    submitted: Submitted
    task: Task
    number: int = 1
    bound: PodBound | None = None
    ended: PodEnded | None = None


class RegisteredRun:
    def __init__(
        self, registered: Registered, known: Knowledge, write: Callable[[Entry], None]
    ) -> None:
        self.name, self.namespace = registered.name, registered.namespace
        self.strategy, self._known, self._write = registered.strategy, known, write
        self.vertices: dict[int, Vertex] = {}
        self.edges: dict[Edge, None] = {}
        self.by_number: dict[int, PodAttempt] = {}
        self.unbound: dict[str, PodAttempt] = {}
        """By the pod's name."""
        self.bound: dict[str, PodAttempt] = {}
        """By the pod's uid."""
        self.running: dict[str, tuple[Task, PodBound]] = {}
        """By uid: the pods that hold room on a node, from the moment that it is chosen."""
        self.unrecorded: set[str] = set()
        """The uids of bound pods whose end has no entry yet."""
        self.without_pod: set[str] = set()
        self.batches = Batches()
        self.observations: list[Observation] = []
        self.nodes: dict[str, int] = {}
        """The cores of each node that has admitted a pod of this run."""
        self.rotation: list[int] = []
        self.chance = random.Random(self.name)
        self.changes = 0
        self._latest: dict[str, PodAttempt] = {}
        self._task_in: dict[str, str] = {}

    def record(self, entry: Entry) -> None:
        self.apply(entry)
        self._write(entry)

    def apply(self, entry: Entry) -> None:
        self.changes += 1
        match entry:
            case GraphChanged():
                self._change_graph(entry)
            case Submitted():
                self._submit(entry)
            case Withdrawn():
                self.batches.discard(entry.pod)
                if attempt := self.unbound.pop(entry.pod, None):
                    self.by_number.pop(attempt.submitted.number, None)
            case PodBound() if entry.pod in self.unbound:
                attempt = self.bound[entry.uid] = self.unbound.pop(entry.pod)
                attempt.bound, self.running[entry.uid] = entry, (attempt.task, entry)
                self.unrecorded.add(entry.uid)
            case PodEnded() if entry.uid in self.unrecorded:
                self.unrecorded.remove(entry.uid)
                self.running.pop(entry.uid, None)
                self.bound[entry.uid].ended = entry
                if entry.observation:
                    self.observations.append(entry.observation)
                    if "learner" in vars(self):
                        self.learner.observe(entry.observation)

    def attempt_of(self, pod: Pod) -> PodAttempt | None:
        if self.namespace not in (None, pod.metadata.namespace):
            return None
        return self.bound.get(pod.metadata.uid) or self.unbound.get(pod.metadata.name)

    def producers_of(self, paths: Iterable[str]) -> tuple[str, ...]:
        """The tasks in whose work directories these files lie."""
        folders = {folder for path in paths for folder in _folders(path[:4096])}
        return tuple(sorted({self._task_in[each] for each in folders & self._task_in.keys()}))

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        return process_children(self.vertices.values(), self.edges)

    @cached_property
    def learner(self) -> LabelLearner:
        learner = LabelLearner(self.nodes, self._known, strict=self.strategy.endswith("-strict"))
        for seen in self.observations:
            learner.observe(seen)
        return learner

    def use_nodes(self, nodes: Mapping[str, int]) -> None:
        if nodes != self.nodes:
            self.nodes = dict(sorted(nodes.items()))
            self.rotation = self.chance.sample(range(len(nodes)), len(nodes))
            vars(self).pop("learner", None)

    def trace(self) -> Trace:
        """A span lasts from a pod's binding to its end, which is how long it held its room."""
        began_s = min((each.bound.at_s for each in self.bound.values() if each.bound), default=0)
        machines, spans = dict(self.nodes), []
        for each in self.bound.values():
            bound, ended, task = each.bound, each.ended, each.task
            if bound and ended and ended.status is not None:
                machines.setdefault(bound.node, bound.node_cores)
                start_s, end_s = (round(at_s - began_s, 3) for at_s in (bound.at_s, ended.at_s))
                place = bound.node, whole_cores(bound.size[0])
                spans.append(
                    Span(task.id, task.name, start_s, end_s, *place, ended.status, each.number)
                )
        return Trace(
            workflow=self.name,
            spans=tuple(spans),
            parents={
                task: tuple(p for p in last.submitted.parents if p in self._latest and p != task)
                for task, last in self._latest.items()
            },
            machines=machines,
            lends_slots=False,
            failed=tuple(t for t, last in self._latest.items() if last.ended and last.ended.status),
            strategy=self.strategy,
        )

    def _change_graph(self, change: GraphChanged) -> None:
        self.vertices |= {vertex.uid: vertex for vertex in change.vertices}
        for uid in change.removed_vertices:
            self.vertices.pop(uid, None)
        removed = set(change.removed_edges)
        self.edges = {e: None for e in (*self.edges, *change.edges) if e.uid not in removed}
        vars(self).pop("children", None)

    def _submit(self, submitted: Submitted) -> None:
        """Nextflow gives a retry a new number and the old name, which a `tag` may repeat too."""
        task_id, number = submitted.name, 1
        if again := self.unbound.get(submitted.pod):
            task_id, number = again.task.id, again.number
        elif submitted.is_retry and (earlier := self._failed_as(submitted.name)):
            task_id, number = earlier.task.id, earlier.number + 1
        elif task_id in self._latest:
            task_id = f"{task_id} #{submitted.number}"
        used = Consumption(input_bytes=submitted.input_bytes)
        attempt = PodAttempt(submitted, Task(task_id, submitted.process, consumption=used), number)
        self.unbound[submitted.pod] = self.by_number[submitted.number] = attempt
        self._latest[task_id] = attempt
        if submitted.work_dir:
            self._task_in[str(PurePosixPath(submitted.work_dir))] = task_id

    def _failed_as(self, name: str) -> PodAttempt | None:
        """A retry may be announced before we have seen the failure."""
        named = [last for last in self._latest.values() if last.submitted.name == name]
        failed = (last for last in named if last.ended and last.ended.status != 0)
        return next(failed, None) or next((last for last in named if not last.ended), None)


def _folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
