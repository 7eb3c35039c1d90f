"""Networks that compute a weighted sum of their features, and sums that are known to do well.

Times and widths are logarithms, so a sum is a product of their powers, as most heuristics are.
One unit of the first layer carries the sum for the preset and another that for outside it. They
are lifted clear of the rectifiers, and the later layers pass them on.
"""

from collections.abc import Mapping

import numpy as np

from wfxform.model.weights import Arrays
from wfxform.sim.job_queue.learned.agent import HIDDEN, RULE_FEATURES, Floats
from wfxform.sim.job_queue.learned.catalogue import untrained
from wfxform.sim.job_queue.learned.inspector import FEATURES, REJECT, RELUCTANCE

_LIFT = 64.0
_PRESET = -RULE_FEATURES

STARTS: Mapping[str, Floats] = {
    # wait, estimate, log of the share, share, width over what is free, fits, usual runtime,
    # and the first three again if it fits
    "rlscheduler": np.array(
        [
            [1.5, 0, 0, 0, 0, 0, 0, 0, 0, 0],  # fcfs
            [0, -1.5, 0, 0, 0, 0, 0, 0, 0, 0],  # sjf
            [1, -1, 0.2, 0, 0, 0, 0, 0, 0, 0],  # wfp3
            [1, -1, -0.2, 0, 0, 0, 0, 0, 0, 0],  # near unicep
            [1, 0, -0.2, 0, 0, 0, -1, 0, 0, 0],  # the same, by the usual runtime
            [0.4, -0.4, -1.4, 0, 0, 0, 0, 0, 0, 0],  # near f1
            [0, -1.3, -0.75, 0, 0, 0, 0, 0, 0, 0],  # the least area
            [0, 0, -0.75, 0, 0, 0, -1.3, 0, 0, 0],  # the same, by the usual runtime
            [0, -1, -0.55, 0, 0, 1, 0, 0, 0, 0],  # the least area, with a liking for jobs that fit
        ],
        np.float32,
    ),
    # The log-odds of rejecting: the inspector's FEATURES, and a constant.
    "inspector": np.array(
        [
            [0, 0, 0, 0, 0, 0, -2, 0, 0, -1],  # whatever does not fit
            [0, 1, 0, 0, 0.5, 0, -2, 0, 0, -2],  # that, unless its area is small
            [0, 1, 0, 0, 0.5, 0, -2, 0, 0, -3],  # only if its area is large
            [0, 1, 0, 0, 0.5, 0, -1, 0, 0, -2],  # large jobs, and the largest even if they fit
            [0, 1, 0, 0, 0.5, 0, -0.5, 0, 0.5, -1.5],  # the same, if short jobs wait
            [0, 0, 0, 1, 0, 0, -2, 0, 0, -2],  # those that will not fit for long
        ],
        np.float32,
    ),
}


def summed(model: str, rows: Floats, lines: Floats) -> Floats:
    """The scores of `network`, but quicker, and by a line of its own for each row."""
    if model != "inspector":
        scores: Floats = np.einsum("ij,ij->i", rows[:, : lines.shape[1]], lines)
        return scores
    scores = np.zeros((len(rows), 2), np.float32)
    scores[:, REJECT] = np.einsum("ij,ij->i", rows[:, :_PRESET], lines[:, :-1]) + lines[:, -1]
    return scores


def network(model: str, lines: Floats) -> Arrays:
    """`lines` has the weights for outside the preset and for within it, or one row for both.

    With all of them 0, a chooser takes the oldest job and an inspector rejects nothing.
    """
    arrays = {k: np.zeros_like(v) for k, v in untrained(model, np.random.default_rng(0)).items()}
    first, bias = arrays["actor.0.weight"], arrays["actor.0.bias"]
    bias[:2] = _LIFT, -_LIFT
    first[_PRESET, :2] = -2 * _LIFT, 2 * _LIFT
    if model == "inspector":
        bias[:2] += lines[:, -1]
        lines = lines[:, :-1]
    first[: lines.shape[1], :2] = lines.T
    if model == "inspector":
        # The reluctance is a help to PPO alone. Fitting is 1, and not fitting -1.
        first[FEATURES.index("fits"), 1] -= RELUCTANCE[REJECT] / 2
        bias[1] -= RELUCTANCE[REJECT] / 2
    arrays["actor.1.weight"][:2, 0] = 1
    for depth in range(2, len(HIDDEN)):
        arrays[f"actor.{depth}.weight"][0, 0] = 1
    arrays[f"actor.{len(HIDDEN)}.weight"][0, -1] = 1
    arrays[f"actor.{len(HIDDEN)}.bias"][-1] = -_LIFT
    return arrays
