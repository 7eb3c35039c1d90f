"""The `rl` strategy: a graph network reads a batch and gives each stage its part of the plan.

Each round of messages tells a stage about its parents, its children and the whole batch. Times
are shares of the batch's bound, so one network serves jobs of seconds and of days.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor, layers, new_layers, relu
from wfxform.sim.stages.records import Batch, StagePlan

MODEL = "stages"
FEATURES = 19
ACTIONS = 3
"""Limit, priority and delay."""
ACTION_RANGE = 12.0
_HIDDEN = 24
_ROUNDS = 2

Floats = NDArray[np.float32]
Mean = Callable[[Tensor], Tensor]
"""From a row a stage to, for each stage, the mean over some others."""


def untrained(chance: np.random.Generator) -> Arrays:
    arrays = dict(new_layers("embed", (FEATURES, _HIDDEN), chance))
    for number in range(_ROUNDS):
        for source in ("own", "parents", "children", "batch"):
            arrays |= new_layers(f"{source}{number}", (_HIDDEN, _HIDDEN), chance, last_gain=0.3)
    return arrays | dict(new_layers("act", (_HIDDEN, _HIDDEN, ACTIONS), chance, last_gain=0.05))


def features(batch: Batch) -> Floats:
    bound_s, processors, count = batch.bound_s or 1.0, batch.processors, len(batch)
    fetch, compute, work, head, tail = (
        np.array([batch.fetch_s, batch.compute_s, batch.work_s, batch.head_s, batch.tail_s])
        / bound_s
    )
    load, widths = work / processors, np.array(batch.widths)
    logarithms = np.log(np.array([fetch, compute, load, tail]) + 1e-3)
    degrees = np.log1p([list(map(len, batch.parents)), list(map(len, batch.children))])
    whole = fetch.sum(), load.sum(), tail.max(), min(np.log(count) / 4, 1.0)
    columns = (
        *(fetch, compute, load, head - fetch - compute, tail, head + tail - fetch - compute),
        *(logarithms / 3 + 1),
        (compute - fetch) / (compute + fetch + 1e-12),
        widths / processors,
        1 / widths,
        *np.minimum(degrees, 2.0) / 2,
        *np.repeat(np.array(whole)[:, None], count, axis=1),
    )
    return np.array(columns, np.float32).T


def actions(parameters: Parameters, rows: Tensor, means: tuple[Mean, Mean, Mean]) -> Tensor:
    """`means` are over a stage's parents, its children, and the batch by share of the time."""
    state = relu(layers(parameters, "embed", rows))
    for number in range(_ROUNDS):
        heard = layers(parameters, f"own{number}", state)
        for source, mean in zip(("parents", "children", "batch"), means, strict=True):
            heard = heard + layers(parameters, f"{source}{number}", mean(state))
        state = state + relu(heard)
    return layers(parameters, "act", state)


def time_shares(rows: Floats) -> Floats:
    times = rows[:, 0] + rows[:, 1] + np.float32(1e-9)
    shares: Floats = times / times.sum()
    return shares


def plan_from(batch: Batch, chosen: Floats) -> StagePlan:
    limit, priority, delay = np.clip(chosen, -ACTION_RANGE, ACTION_RANGE).astype(float).T
    limits = np.ceil(np.array(batch.widths) / (1 + np.exp(-2 - 2 * limit))).astype(int)
    patience_s = batch.bound_s * 0.05 * np.exp(2 * delay)
    return StagePlan(limits.tolist(), priority.tolist(), patience_s.tolist(), [0.0] * len(batch))


def learned(arrays: Arrays, batch: Batch) -> StagePlan:
    rows = features(batch)
    child = np.repeat(np.arange(len(batch)), list(map(len, batch.parents)))
    parent = np.array([one for own in batch.parents for one in own], int)
    shares = time_shares(rows)
    means = _along(parent, child), _along(child, parent), lambda state: shares @ state
    return plan_from(batch, actions(arrays, rows, means))


def _along(senders: NDArray[np.int_], receivers: NDArray[np.int_]) -> Mean:
    """Over a list of edges, since a matrix would grow with the square of a large workflow."""

    def mean(state: Tensor) -> Tensor:
        total = np.zeros_like(state)
        np.add.at(total, receivers, state[senders])
        return total / np.maximum(np.bincount(receivers, minlength=len(state)), 1)[:, None]

    return mean
