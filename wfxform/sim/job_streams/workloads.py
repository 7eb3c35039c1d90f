"""Make and measure streams of graph jobs: samples, arrivals, synthetic graphs, and demand."""

import math
import random
import statistics
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.dag_jobs import DagJob, path_ends_s

Method = Literal["unconditional", "conditional"]

SMALL_JOB_TASKS = 2
SYNTHETIC_SIZES = (10, 12)


class Demand(Struct, frozen=True):
    """What the jobs would use if no task ever waited for a worker or a message."""

    curve: list[tuple[float, int]]
    """From each time on, how many tasks run."""
    peak_nodes: int
    ideal_completion_s: float
    """The mean of the jobs' critical paths."""


def drawn(jobs: Sequence[DagJob], count: int, chance: random.Random) -> list[DagJob]:
    """A sample in order of arrival. A job repeats only once all have been taken."""
    copies, rest = divmod(count, len(jobs))
    extra = set(chance.sample(range(len(jobs)), rest))
    return [
        replace(job, name=f"{job.name}#{copy + 1}") if count > len(jobs) else job
        for place, job in enumerate(jobs)
        for copy in range(copies + (place in extra))
    ]


def poisson(jobs: Sequence[DagJob], mean_gap_s: float, chance: random.Random) -> list[DagJob]:
    now_s, timed = 0.0, []
    for job in jobs:
        timed.append(replace(job, arrival_s=now_s))
        now_s += mean_gap_s * chance.expovariate(1)
    return timed


def stretched(jobs: Sequence[DagJob], factor: float) -> list[DagJob]:
    return [replace(j, durations_s=tuple(d * factor for d in j.durations_s)) for j in jobs]


def levelled_graph(size: int, levels: int, chance: random.Random) -> tuple[tuple[int, ...], ...]:
    """Each task's parents, in a graph whose critical path has `levels` tasks.

    Every level has a task, and the rest favour the early levels, as map stages do. A task has
    a parent in the level before its own, and a child in the level after.
    """
    spare = chance.choices(range(levels), [1 / (1 + at) for at in range(levels)], k=size - levels)
    rows: list[list[int]] = [[] for _ in range(levels)]
    for task, level in enumerate(sorted([*range(levels), *spare])):
        rows[level].append(task)
    parents: list[set[int]] = [set() for _ in range(size)]
    for above, below in pairwise(rows):
        for task in above:
            parents[chance.choice(below)].add(task)
        for task in below:
            parents[task] = parents[task] or {chance.choice(above)}
    return tuple(tuple(sorted(own)) for own in parents)


def synthesised(jobs: Sequence[DagJob], method: Method, chance: random.Random) -> list[DagJob]:
    """Grow each job of under three tasks into a graph of 10 or 12.

    A critical path of one task gives no edges. `conditional` then keeps the job as it was.
    """
    grown = []
    for job in jobs:
        if len(job.tasks) <= SMALL_JOB_TASKS:
            size = chance.choice(SYNTHETIC_SIZES)
            parents = levelled_graph(size, chance.randint(1, size * 2 // 3), chance)
            if method == "unconditional" or any(parents):
                job = _grown(job, parents, chance)
        grown.append(job)
    return grown


def _grown(job: DagJob, parents: tuple[tuple[int, ...], ...], chance: random.Random) -> DagJob:
    added, median_s = len(parents) - len(job.tasks), statistics.median(job.durations_s)
    new_s = (median_s * chance.uniform(0.5, 1.5) for _ in range(added))
    instances = job.instances + job.instances[:1] * added
    names = tuple(f"T{task + 1}" for task in range(len(parents)))
    return DagJob(job.name, job.arrival_s, names, (*job.durations_s, *new_s), parents, instances)


def invented(count: int, chance: random.Random) -> list[DagJob]:
    """Jobs that come from no trace: mostly small, with heavy tails in size, time and width."""
    jobs = []
    for number in range(1, count + 1):
        size = min(40, math.ceil(chance.lognormvariate(0.8, 0.9)))
        levels = chance.randint(math.ceil(size**0.5), min(size, 3 + size // 2))
        pace, is_wide = chance.gauss(2.4, 1.2), chance.random() < 0.5
        durations_s = tuple(chance.lognormvariate(pace, 1.0) for _ in range(size))
        instances = tuple(
            math.ceil(chance.lognormvariate(2, 2)) if is_wide and chance.random() < 0.8 else 1
            for _ in range(size)
        )
        names = tuple(f"T{task + 1}" for task in range(size))
        parents = levelled_graph(size, levels, chance)
        jobs.append(DagJob(str(number), 0.0, names, durations_s, parents, instances))
    return jobs


def invented_workflow(size: int, chance: random.Random) -> DagJob:
    """One wide job whose tasks of a level are alike, as a scientific workflow's are."""
    parents = levelled_graph(size, chance.randint(2, min(size, 7)), chance)
    levels, spread = path_ends_s(parents, [1] * size), chance.uniform(0, 0.7)
    tools = {
        level: (chance.gauss(2.4, 1.2), chance.choice((1, 1, 1, 2, 4, 16)))
        for level in sorted(set(levels))
    }
    durations_s = tuple(chance.lognormvariate(tools[level][0], spread) for level in levels)
    names = tuple(f"T{task + 1}" for task in range(size))
    return DagJob("1", 0.0, names, durations_s, parents, tuple(tools[at][1] for at in levels))


def demand(jobs: Sequence[DagJob]) -> Demand:
    begins_s, ends_s, paths_s = [], [], []
    for job in jobs:
        own_s = path_ends_s(job.parents, job.durations_s)
        # A begin is its parent's end to the last bit, or a chain would count twice at each joint.
        begins_s += [job.arrival_s + max((own_s[p] for p in ps), default=0) for ps in job.parents]
        ends_s += [job.arrival_s + end_s for end_s in own_s]
        paths_s.append(max(own_s))
    times_s, places = np.unique([*begins_s, *ends_s], return_inverse=True)
    nodes = np.bincount(places, np.repeat([1, -1], len(ends_s))).cumsum().astype(int)
    curve = list(zip(times_s.tolist(), nodes.tolist(), strict=True))
    return Demand(curve, int(nodes.max()), statistics.fmean(paths_s))
