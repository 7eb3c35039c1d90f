"""DRAS (Fan and others, 2021): two levels of choice, from the queue and the state of the nodes.

Level 1 picks jobs until one does not fit. That one keeps its reservation until it starts, and
level 2 picks what is backfilled around it.

    a job's row --convolution--+
                               +-- dense -- dense -- the job's score, or its Q-value
    the nodes, the level ------+

The paper has an input for each node, and so millions of weights. Here the nodes are told by
when each eighth of them is due to be free, and the window's places share the dense layers.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from wfxform.model.batch import Request
from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor, layers, new_layers, relu
from wfxform.sim.job_queue.learned.agent import (
    JOB_FEATURES,
    RULE_FEATURES,
    Ask,
    Chooser,
    Floats,
    deaf_to_rules,
    scaled_s,
)
from wfxform.sim.job_queue.observation import QueueView

_PARTS = 8
_FILTERS = 16
_DENSE = 32, 16


class Dras(Chooser):
    window = 50
    features = JOB_FEATURES + _PARTS + 3 + RULE_FEATURES
    backfills = True

    def ask(self, view: QueueView) -> Ask | Request:
        # A policy around this one may have taken the reserved job out of the choices.
        if view.asks == "pick" and view.reserved and view.reserved in view.choices:
            return view.reserved
        return super().ask(view)

    def context(self, view: QueueView) -> Sequence[float]:
        total, free, now_s = view.site.procs, view.free, view.now_s
        free_in_s = [0.0] * (free * _PARTS // total)
        for due_s, _, procs in view.dues:
            free += procs
            while len(free_in_s) < free * _PARTS // total:
                free_in_s.append(max(due_s - now_s, 0.0))
        queued = log(min(len(view.queue), self.window)) - 2
        return *free_in_s, 4 * view.free / total, queued, 2.0 * (view.asks == "backfill")

    @staticmethod
    def rows(asks: Sequence[Ask]) -> Floats:
        rows = Chooser.rows(asks)
        nodes = rows[:, JOB_FEATURES : JOB_FEATURES + _PARTS]
        nodes[:] = scaled_s(nodes) / 2
        return rows

    @classmethod
    def untrained(cls, chance: np.random.Generator) -> Arrays:
        state = new_layers("state", (cls.features - JOB_FEATURES, _DENSE[0]), chance, 0.5)
        return {
            **new_layers("convolution", (JOB_FEATURES, _FILTERS), chance),
            **new_layers("job", (_FILTERS, _DENSE[0]), chance),
            **deaf_to_rules(state, "state"),
            **new_layers("dense", (*_DENSE, 1), chance, last_gain=0.05),
        }

    @staticmethod
    def scores(parameters: Parameters, rows: Tensor) -> Tensor:
        job = relu(layers(parameters, "convolution", rows[:, :JOB_FEATURES]))
        state = layers(parameters, "state", rows[:, JOB_FEATURES:])
        return layers(parameters, "dense", relu(layers(parameters, "job", job) + state))
