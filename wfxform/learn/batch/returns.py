"""What a decision led to: the discounted reward of the jobs that started after it.

A slowdown depends far more on which jobs arrive than on any one decision. So an episode is
played several times, and a decision is credited only with how its play did better than the
others from the same moment on. Discounts go by the clock, for the same reason.

Rewards use true runtimes, which a site knows of the jobs in its log. No network is shown them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wfxform.model.batch import LoggedJob, StartedJob
from wfxform.sim.job_queue.metrics import SHORTEST_S

HORIZON_S = 24 * 3600.0
_LONG_WAIT_S = 6 * 3600.0

Doubles = NDArray[np.float64]


class Payments(NamedTuple):
    """At `t`, a job that has yet to start is worth `discounted * exp((t - start) / horizon)`,
    less `owed`.
    """

    start_s: Doubles
    discounted: Doubles
    owed: Doubles

    def after(self, times_s: Doubles) -> Doubles:
        first = np.searchsorted(self.start_s, times_s)
        # Logarithms, since the discount over a month is below the least float.
        terms = np.log(self.discounted) - self.start_s / HORIZON_S
        earned = np.append(np.logaddexp.accumulate(terms[::-1])[::-1], -np.inf)
        owed = np.append(np.cumsum(self.owed[::-1])[::-1], 0.0)
        worth: Doubles = np.exp(earned[first] + times_s / HORIZON_S) - owed[first]
        return worth


def urgencies(jobs: Sequence[LoggedJob]) -> dict[int, float]:
    """By job, how fast its slowdown grows while it waits: one over its runtime.

    Jobs that ask for about the same get their mean. A network cannot tell which of them will
    crash at once, and would mostly learn noise from being paid for that alone.
    """
    kinds = np.log2([(job.request.estimate_s + 1, job.request.procs) for job in jobs]).round()
    _, kind = np.unique(kinds @ (100, 1), return_inverse=True)
    own = 1 / np.maximum([job.runtime_s for job in jobs], SHORTEST_S)
    means = (np.bincount(kind, own) / np.bincount(kind))[kind]
    return dict(zip((job.request.id for job in jobs), means.tolist(), strict=True))


def slowdown(runs: Sequence[StartedJob], urgency: Mapping[int, float]) -> Payments:
    cost = HORIZON_S * np.array([urgency[run.request.id] for run in runs])
    return Payments(np.array([run.start_s for run in runs]), cost, cost)


def capability(runs: Sequence[StartedJob], procs: int) -> Payments:
    """DRAS's: at each start, the mean of the cluster's busy share, the job's wait over the
    longest in the queue, and its share of the cluster.
    """
    submit_s, start_s, end_s, share = np.array(
        [(run.request.submit_s, run.start_s, run.end_s, run.request.procs / procs) for run in runs]
    ).T
    busy = np.tril(end_s > start_s[:, None], -1) @ share + share
    oldest_s = np.minimum.accumulate(submit_s[::-1])[::-1]
    waited = (start_s - submit_s) / np.maximum(start_s - oldest_s, _LONG_WAIT_S)
    return Payments(start_s, (busy + waited + share) / 3, np.zeros(len(runs)))


def relative_returns(payments: Sequence[Payments], times_s: Sequence[Doubles]) -> list[Doubles]:
    """For each play of one episode and each of its decisions, the lead over the other plays."""
    ends = np.cumsum([len(own) for own in times_s])
    worth = np.array([one.after(np.concatenate(times_s)) for one in payments])
    leads = (worth - worth.mean(axis=0)) * len(payments) / (len(payments) - 1)
    return [np.split(lead, ends)[play] for play, lead in enumerate(leads)]
