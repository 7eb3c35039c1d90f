"""The learned batch strategies by name, which is also that of their weights."""

import numpy as np

from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import new_layers
from wfxform.sim.job_queue.learned.agent import HIDDEN, Agent, Chooser
from wfxform.sim.job_queue.learned.dras import Dras
from wfxform.sim.job_queue.learned.inspector import Inspector
from wfxform.sim.job_queue.learned.rlscheduler import RlScheduler

CHOOSERS: dict[str, type[Chooser]] = {"rlscheduler": RlScheduler, "dras": Dras, "dras-dql": Dras}
AGENTS: dict[str, type[Agent]] = {**CHOOSERS, "inspector": Inspector}


def untrained(model: str, chance: np.random.Generator) -> Arrays:
    """With the critic, which only training uses."""
    agent = AGENTS[model]
    critic = new_layers("critic", (agent.features, *HIDDEN, 1), chance, last_gain=0.05)
    return {**agent.untrained(chance), **critic}
