"""Number all tasks of a workload in order of priority, so that a sorted queue is a heap of ints."""

import math
import random
from collections.abc import Sequence
from functools import cache

from wfxform.model.dag_jobs import DagJob, Edges, children_of, parents_first, path_ends_s

AGEING_S = 900.0
"""A job of twice the tasks queues as if it had come this much later. So only the jobs of a
limited time can pass it, however long an overload lasts."""


class Tasks:
    """Lists by task number, and by job; jobs keep their order of arrival."""

    def __init__(self, jobs: Sequence[DagJob], strategy: str, noise: float, seed: int) -> None:
        self.jobs = jobs
        self.arrival_s = [job.arrival_s - jobs[0].arrival_s for job in jobs]
        self.roots: list[Sequence[int]] = [()] * len(jobs)
        self.job: list[int] = []
        self.place: list[int] = []
        """In its job."""
        self.duration_s: list[float] = []
        self.estimate_s: list[float] = []
        """Only for the order by critical path."""
        self.parent_count: list[int] = []
        self.children: list[Sequence[int]] = []
        self._shapes: dict[object, _Shape] = {}
        if strategy == "critical":
            self._add_by_critical_path(noise, random.Random(seed))
            return
        numbered = list(enumerate(jobs))
        if strategy == "fewest-tasks":
            numbered.sort(
                key=lambda one: one[1].arrival_s + AGEING_S * math.log2(len(one[1].tasks))
            )
        for number, job in numbered:
            if (shape := self._shapes.get(job.parents)) is None:
                sorts = strategy not in ("megha", "sparrow")
                ordered = parents_first(job.parents) if sorts else range(len(job.tasks))
                shape = self._shapes[job.parents] = _Shape(job, ordered)
            self._add(number, shape)

    def __len__(self) -> int:
        return len(self.job)

    def _add_by_critical_path(self, noise: float, chance: random.Random) -> None:
        """The job with the shortest critical path first; in a job, the longest path to its end."""
        sigma = math.sqrt(math.log1p(noise**2))
        guesses: list[tuple[float, int, Sequence[float], list[float]]] = []
        backwards = cache(_backwards)
        for job in self.jobs:
            estimates_s: Sequence[float] = job.durations_s
            if noise:
                estimates_s = [
                    s * chance.lognormvariate(-(sigma**2) / 2, sigma) for s in estimates_s
                ]
            children, order = backwards(job.parents)
            tails_s = path_ends_s(children, estimates_s, order)
            guesses.append((max(tails_s), len(guesses), estimates_s, tails_s))
        for _, number, estimates_s, tails_s in sorted(guesses):
            job = self.jobs[number]
            places = tuple(sorted(range(len(tails_s)), key=tails_s.__getitem__, reverse=True))
            if (shape := self._shapes.get((job.parents, places))) is None:
                shape = self._shapes[job.parents, places] = _Shape(job, places)
            self._add(number, shape)
            self.estimate_s += [estimates_s[place] for place in places]

    def _add(self, number: int, shape: "_Shape") -> None:
        first, durations_s = len(self.job), self.jobs[number].durations_s
        self.roots[number] = [first + root for root in shape.roots]
        self.job += [number] * len(durations_s)
        self.place += shape.places
        self.duration_s += [durations_s[place] for place in shape.places]
        self.parent_count += shape.parent_count
        self.children += [own and [first + child for child in own] for own in shape.children]


def _backwards(parents: Edges) -> tuple[Edges, list[int]]:
    """Each task's children, and the tasks with children first."""
    children = children_of(parents)
    return children, parents_first(children, parents)


class _Shape:
    """A job's graph, renumbered. Most jobs of a trace share a few of these."""

    def __init__(self, job: DagJob, places: Sequence[int]) -> None:
        rank = {place: at for at, place in enumerate(places)}
        parents = [[rank[parent] for parent in job.parents[place]] for place in places]
        self.places = places
        self.parent_count = list(map(len, parents))
        self.roots = [task for task, own in enumerate(parents) if not own]
        self.children = list(map(tuple, children_of(parents)))
