"""The `rl` strategy: a graph network reads a group and gives each stage its part of the plan.

Each round of messages tells a stage about its parents, its children and the whole group. Times
are shares of the group's bound, so one network serves jobs of seconds and of days.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor, layers, new_layers, relu
from wfxform.sim.stages.model import follow
from wfxform.sim.stages.records import JobGroup, StagePlan

MODEL = "stages"
FEATURES = 19
ACTIONS = 3
"""Limit, priority and delay."""
ACTION_RANGE = 12.0
VARIATIONS = 64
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


def features(group: JobGroup) -> Floats:
    bound_s, processors, count = group.bound_s or 1.0, group.processors, len(group)
    fetch, compute, work, head, tail = (
        np.array([group.fetch_s, group.compute_s, group.work_s, group.head_s, group.tail_s])
        / bound_s
    )
    load, widths = work / processors, np.array(group.widths)
    logarithms = np.log(np.array([fetch, compute, load, tail]) + 1e-3)
    degrees = np.log1p([list(map(len, group.parents)), list(map(len, group.children))])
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
    """`means` are over a stage's parents, its children, and the group by share of the time."""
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


def plan_from(group: JobGroup, chosen: Floats) -> StagePlan:
    limit, priority, delay = np.clip(chosen, -ACTION_RANGE, ACTION_RANGE).astype(float).T
    limits = np.ceil(np.array(group.widths) / (1 + np.exp(-2 - 2 * limit))).astype(int)
    patience_s = group.bound_s * 0.05 * np.exp(2 * delay)
    return StagePlan(limits.tolist(), priority.tolist(), patience_s.tolist(), [0.0] * len(group))


def learned(arrays: Arrays, group: JobGroup, variations: int = 0) -> StagePlan:
    """A variation moves a few stages' actions, most often the long ones', and stays if it helps."""
    rows = features(group)
    child = np.repeat(np.arange(len(group)), list(map(len, group.parents)))
    parent = np.array([one for own in group.parents for one in own], int)
    shares = time_shares(rows)
    means = _along(parent, child), _along(child, parent), lambda state: shares @ state
    best, chance = actions(arrays, rows, means), np.random.default_rng(0)
    least_s = follow(group, plan_from(group, best)).makespan_s if variations else 0.0
    for _ in range(variations if least_s > group.bound_s else 0):
        moves = chance.random(len(group)) < 0.1 + 3 * shares
        tried = best + chance.standard_normal(best.shape) * moves[:, None]
        if (makespan_s := follow(group, plan_from(group, tried), least_s).makespan_s) <= least_s:
            best, least_s = tried, makespan_s
    return plan_from(group, best)


def _along(senders: NDArray[np.int_], receivers: NDArray[np.int_]) -> Mean:
    """Over a list of edges, since a matrix would grow with the square of a large workflow."""

    def mean(state: Tensor) -> Tensor:
        total = np.zeros_like(state)
        np.add.at(total, receivers, state[senders])
        return total / np.maximum(np.bincount(receivers, minlength=len(state)), 1)[:, None]

    return mean
