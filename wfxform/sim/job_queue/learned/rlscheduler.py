"""RLScheduler (Zhang and others, 2020): one small network, the kernel, scores each queued job.

As every job meets the same weights, a job's place in the queue cannot sway its score. The paper's
kernel is given a user's number, which means nothing in another log; this one gets their habit.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from wfxform.model.batch import QueueRules, Request
from wfxform.model.weights import Arrays
from wfxform.sim.job_queue.learned.agent import (
    JOB_FEATURES,
    RULE_FEATURES,
    Ask,
    Chooser,
    Floats,
    scaled_s,
)
from wfxform.sim.job_queue.learned.user_runtime_history import UserRuntimeHistory
from wfxform.sim.job_queue.observation import QueueView


class RlScheduler(Chooser):
    window = 128
    features = JOB_FEATURES + 4 + 2 + RULE_FEATURES

    def __init__(self, arrays: Arrays, rules: QueueRules) -> None:
        """The paper backfills by arrival. Outside its simulator a heuristic's own order decides,
        and so does the kernel's, which could otherwise not even match them.
        """
        super().__init__(arrays, rules)
        self.backfills = not rules.preset
        self._history = UserRuntimeHistory(by_request=not rules.preset)

    def context(self, view: QueueView) -> Sequence[float]:
        return 4 * view.free / view.site.procs, log(min(len(view.queue), self.window)) - 2

    def usual_s(self, view: QueueView, jobs: Sequence[Request]) -> Sequence[float]:
        return self._history.usual_s(view, jobs)

    @staticmethod
    def rows(asks: Sequence[Ask]) -> Floats:
        """Adds the usual runtime, at most the estimate; and the wait, estimate and width once more
        for a job that fits, since starting one is another matter than reserving for one.
        """
        rows = Chooser.rows(asks)
        usual_s = np.array([time_s for ask in asks for time_s in ask.usual_s], np.float32)
        usual = np.minimum(scaled_s(usual_s), rows[:, 1])[:, None]
        if_it_fits = rows[:, :3] * (rows[:, 5:6] > 0)
        return np.hstack([rows[:, :JOB_FEATURES], usual, if_it_fits, rows[:, JOB_FEATURES:]])
