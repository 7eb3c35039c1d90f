r"""Group a submission's jobs into job arrays, since no site takes an sbatch call for each task.

    a1 a2 a3 a4        [a1 a2 a3 a4]      the same parents: an array costs nothing
     \ /   \ /    ==>        |
      r1    r2            [r1 r2]         other parents: r1 now waits for a3 and a4 too

All elements of an array have one dependency. So jobs with different parents are put together only
in large workflows, and only as many of them as it takes to keep the calls few.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from wfxform.engines.batch.plan import BatchJob

LARGEST = 1000
"""What Slurm's default MaxArraySize allows."""
_JOBS_PER_CALL = 100
_FEWEST_FOR_ARRAYS, _FEWEST_FOR_MERGING = 100, 1000
_NARROWEST_MERGED_LEVEL = 10
Level = list[list[int]]
"""Like jobs of one depth, in lists of those that have the same parents."""


def plan_arrays(jobs: Sequence[BatchJob], needs: Callable[[BatchJob], Hashable]) -> list[list[int]]:
    """Each array comes after all that it waits for. Its jobs have equal `needs`."""
    if len(jobs) < _FEWEST_FOR_ARRAYS:
        return [[number] for number in range(len(jobs))]
    levels = _levels(jobs, needs)

    def merged_by(count: int) -> list[list[int]]:
        return [array for level in levels for array in _arrays(level, count)]

    if len(jobs) < _FEWEST_FOR_MERGING:
        return merged_by(1)
    allowed, count = max(len(jobs) // _JOBS_PER_CALL, len(merged_by(len(jobs)))), 1
    while len(arrays := merged_by(count)) > allowed:
        count *= 2
    return arrays


def _levels(jobs: Sequence[BatchJob], needs: Callable[[BatchJob], Hashable]) -> list[Level]:
    depths: list[int] = []
    found: defaultdict[tuple[bool, int, Hashable], dict[Hashable, list[int]]] = defaultdict(dict)
    for number, job in enumerate(jobs):
        depths.append(1 + max((depths[n] for n in (*job.after, *job.after_begun)), default=0))
        level = found[job.role == "start", depths[-1], needs(job)]
        level.setdefault((job.after, job.after_begun), []).append(number)
    return [list(found[key].values()) for key in sorted(found, key=lambda key: key[:2])]


def _arrays(level: Level, count: int) -> Iterator[list[int]]:
    if sum(map(len, level)) < _NARROWEST_MERGED_LEVEL:
        count = 1
    for first in range(0, len(level), count):
        numbers = sorted(number for alike in level[first : first + count] for number in alike)
        yield from (numbers[at : at + LARGEST] for at in range(0, len(numbers), LARGEST))
