"""A strategy's order for the jobs that wait for a slot, as a few small numbers.

The job with the lowest turn goes first, then the longest chain, then the largest input. Each
number costs a call to the engine, so inputs count by their power of two.
"""

from collections.abc import Callable, Mapping, Sequence

from wfxform.engines.batch.plan import BatchJob

LAST_PLACE = 99
"""Slurm's niceness also counts against other users' jobs, and early runs have 100."""


class Precedence:
    """`jobs` each come after their parents."""

    def __init__(self, jobs: Sequence[BatchJob]) -> None:
        self._jobs, self._chain = jobs, [1] * len(jobs)
        for number, job in reversed(list(enumerate(jobs))):
            for parent in job.after if job.role != "start" else ():
                self._chain[parent] = max(self._chain[parent], self._chain[number] + 1)

    def places(self, input_bytes: Mapping[int, int], turn: Callable[[int], int]) -> dict[int, int]:
        """From 0, for the jobs that `input_bytes` lists. The workflow's priorities come first,
        and the engine already keeps their order.
        """

        def key(number: int) -> tuple[int, ...]:
            job = self._jobs[number]
            if job.priority:
                return (-1 if job.priority > 0 else 1,)
            return 0, turn(number), -self._chain[number], -input_bytes[number].bit_length()

        keys = {number: key(number) for number in input_bytes}
        place = {one: at for at, one in enumerate(sorted(set(keys.values())))}
        return {number: min(place[one], LAST_PLACE) for number, one in keys.items()}
