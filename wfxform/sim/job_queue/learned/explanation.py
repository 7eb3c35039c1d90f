"""Share the inspector's rejection out among its features.

Walk from the usual accepted pick to the rejected one in small steps, one feature at a time, and
credit each change of the log-odds to the feature that moved. The credits add up exactly.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wfxform.model.weights import Arrays
from wfxform.sim.job_queue.learned.agent import Floats
from wfxform.sim.job_queue.learned.inspector import FEATURES, Inspection, Inspector
from wfxform.sim.job_queue.learned.records import Rejection

_STEPS = 8


def explained(
    arrays: Arrays, verdicts: Sequence[Inspection], window: int, names: Mapping[int, str]
) -> Iterator[Rejection]:
    rejected = np.array([verdict.rejected for verdict in verdicts], bool)
    if not rejected.any():
        return
    rows = Inspector.rows([verdict.ask for verdict in verdicts])
    usual = rows[rejected if rejected.all() else ~rejected].mean(axis=0)
    ends = rows[rejected]
    walk, pulls = np.tile(usual, (len(ends), 1)), np.zeros((len(ends), len(FEATURES)))
    odds = first = _log_odds(arrays, walk)
    for step in range(1, _STEPS + 1):
        for feature in range(len(FEATURES)):
            walk[:, feature] = usual[feature] + (ends[:, feature] - usual[feature]) * step / _STEPS
            before, odds = odds, _log_odds(arrays, walk)
            pulls[:, feature] += odds - before
    asks = (verdict.ask for verdict in verdicts if verdict.rejected)
    for ask, own, log_odds in zip(asks, pulls.tolist(), odds.tolist(), strict=True):
        features = dict(zip(FEATURES, map(float, ask.context), strict=False))
        credits = dict(zip(FEATURES, own, strict=True))
        job = names[ask.jobs[0].id]
        yield Rejection(window, ask.now_s, job, features, credits, log_odds, float(first[0]))


def _log_odds(arrays: Arrays, rows: Floats) -> Floats:
    accept, reject = Inspector.scores(arrays, rows).T
    log_odds: Floats = reject - accept
    return log_odds
