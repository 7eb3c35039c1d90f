"""How long a user's next job may take, going by those of theirs that have ended.

Estimates are often a queue's limit, while users repeat themselves (Tsafrir and others, 2007).
"""

from collections.abc import Sequence
from math import exp, inf, log

from wfxform.model.batch import Request
from wfxform.sim.job_queue.observation import QueueView

_NEWEST_SHARE, _ALIKE_SHARE = 0.3, 0.7
_FLOOR_S = 30.0
"""Added to each runtime, so that one instant crash does not rule the mean."""


class UserRuntimeHistory:
    """One serves one run. With `by_request`, jobs that asked for the same count for more."""

    def __init__(self, by_request: bool) -> None:
        self._means: dict[tuple[object, ...], float] = {}
        self._lengths, self._seen = (1, 2, 3) if by_request else (1,), 0

    def usual_s(self, view: QueueView, jobs: Sequence[Request]) -> list[float]:
        """For each job, a moving geometric mean; its estimate until a job of its user's ends."""
        for run in view.ended[self._seen :]:
            job, newest = run.request, log(run.end_s - run.start_s + _FLOOR_S)
            for length in self._lengths if job.user else ():
                key = (job.user, job.estimate_s, job.procs)[:length]
                mean = self._means.get(key, newest)
                self._means[key] = mean + _NEWEST_SHARE * (newest - mean)
        self._seen = len(view.ended)
        return list(map(self._usual_s, jobs))

    def _usual_s(self, job: Request) -> float:
        mean = min(self._means.get((job.user,), inf), log(job.estimate_s + _FLOOR_S))
        for key in (job.user, job.estimate_s), (job.user, job.estimate_s, job.procs):
            mean += _ALIKE_SHARE * (self._means.get(key, mean) - mean)
        return exp(mean) - _FLOOR_S
