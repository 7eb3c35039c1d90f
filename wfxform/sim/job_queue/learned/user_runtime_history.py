"""How long a user's next job may take, going by those of theirs that have ended.

Estimates are often a queue's limit, while users repeat themselves (Tsafrir and others, 2007).
"""

from collections.abc import Sequence
from math import exp, inf, log

from wfxform.model.batch import Request
from wfxform.sim.job_queue.observation import QueueView

_NEWEST_SHARE = 0.3
_FLOOR_S = 30.0
"""Added to each runtime, so that one instant crash does not rule the mean."""


class UserRuntimeHistory:
    """One serves one run."""

    def __init__(self) -> None:
        self._means: dict[str, float] = {}
        self._usual_s: dict[str, float] = {}
        self._seen = 0

    def usual_s(self, view: QueueView, jobs: Sequence[Request]) -> list[float]:
        """For each job, a moving geometric mean; infinite until a job of its user's has ended."""
        for run in view.ended[self._seen :]:
            if user := run.request.user:
                newest = log(run.end_s - run.start_s + _FLOOR_S)
                mean = self._means.get(user, newest)
                mean = self._means[user] = mean + _NEWEST_SHARE * (newest - mean)
                self._usual_s[user] = exp(mean) - _FLOOR_S
        self._seen = len(view.ended)
        known = self._usual_s
        return [known.get(job.user, inf) for job in jobs]
