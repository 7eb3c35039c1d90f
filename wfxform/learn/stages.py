"""Train the stages model's graph network by policy gradient.

A group is played under several plans, drawn in mirrored pairs around the network's own. Only
the difference within a pair counts, so neither the group's difficulty nor a critic's error
reaches the gradient.
"""

import math
import random
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from wfxform.learn.environment import ModelEnv
from wfxform.model.dag_jobs import DagJob
from wfxform.model.weights import Arrays, Setting
from wfxform.scheduling.layers import Parameters, Tensor
from wfxform.sim.job_streams.workloads import invented, invented_workflow, stretched
from wfxform.sim.stages import network
from wfxform.sim.stages.job_groups import group_of
from wfxform.sim.stages.model import Play, StageTimes, follow, play
from wfxform.sim.stages.records import JobGroup, StageCluster, StagePlan

MAX_STAGES = 64
_GROUPS_A_ROUND = 16
_PAIRS = 5
_NOISE = 0.4
_SCORED_GROUPS = 200
_WORKFLOW_SHARE = 0.15
_PULL_TO_ZERO = 1e-5
"""Keeps actions where noise still changes the plan, and so where there is a gradient."""

Observation = dict[str, network.Floats]


def invented_group(chance: random.Random) -> JobGroup:
    while True:
        cluster = StageCluster(
            processors=chance.choice((4, 8, 8, 16, 32)),
            speed_up=chance.choice(("linear", "saturating")),
            fetch_ratio=math.exp(chance.uniform(-1.2, 1.2)),
        )
        group = group_of(_invented_jobs(chance), cluster)
        if 3 <= len(group) <= MAX_STAGES:
            return group


def _invented_jobs(chance: random.Random) -> list[DagJob]:
    """A user's workflow, or a trace's jobs: from some of like size to one that dwarfs the rest."""
    if chance.random() < _WORKFLOW_SHARE:
        return [invented_workflow(chance.randint(8, MAX_STAGES), chance)]
    jobs, spread = invented(chance.randint(1, 12), chance), chance.uniform(0, 1.5)
    return [one for job in jobs for one in stretched([job], chance.lognormvariate(0, spread))]


class StagesEnv(ModelEnv[JobGroup, StagePlan, list[StageTimes]]):
    """One step plans one group: an invented one, or `options["batch"]`. The reward is minus its
    makespan over its bound. Arrays are padded to `MAX_STAGES`.
    """

    def __init__(self) -> None:
        box, reach = gymnasium.spaces.Box, network.ACTION_RANGE
        self.observation_space = gymnasium.spaces.Dict(
            {
                "stages": box(-2, 2, (MAX_STAGES, network.FEATURES)),
                "parents": box(0, 1, (MAX_STAGES, MAX_STAGES)),
                "shares": box(0, 1, (1, MAX_STAGES)),
            }
        )
        self.action_space = box(-reach, reach, (MAX_STAGES, network.ACTIONS))

    def begin(self, options: dict[str, Any]) -> Play:
        if "batch" in options:
            if (count := len(options["batch"])) > MAX_STAGES:
                raise ValueError(f"a group may have at most {MAX_STAGES} stages, not {count:,}")
            return play([options["batch"]])
        return play([invented_group(random.Random(int(self.np_random.integers(2**62))))])

    def observe(self, question: JobGroup) -> Observation:
        rows, count = network.features(question), len(question)
        stages = np.zeros((MAX_STAGES, network.FEATURES), np.float32)
        parents = np.zeros((MAX_STAGES, MAX_STAGES), np.float32)
        shares = np.zeros((1, MAX_STAGES), np.float32)
        stages[:count], shares[0, :count] = rows, network.time_shares(rows)
        for stage, own in enumerate(question.parents):
            parents[stage, list(own)] = 1
        return {"stages": stages, "parents": parents, "shares": shares}

    def answer(self, question: JobGroup, action: network.Floats) -> StagePlan:
        return network.plan_from(question, action[: len(question)])

    def reward(self, result: list[StageTimes] | None) -> float:
        return -result[0].makespan_s / (self.question.bound_s or 1) if result else 0.0


def mean_actions(parameters: Parameters, seen: Parameters) -> Tensor:
    """The network on padded observations, one or many."""

    def over(edges: Tensor) -> network.Mean:
        weights = edges / edges.sum(-1, keepdims=True).clip(1)
        return lambda state: weights @ state

    parents, shares = seen["parents"], seen["shares"]
    means = over(parents), over(parents.swapaxes(-1, -2)), lambda state: shares @ state
    return network.actions(parameters, seen["stages"], means)


class StagesLearner:
    model = network.MODEL
    learning_rate = 3e-3
    score_name = "makespan over its bound"

    def __init__(self) -> None:
        self.settings: dict[str, Setting] = {}
        self._environment = StagesEnv()
        chance = random.Random("scored")
        self._scored = [invented_group(chance) for _ in range(_SCORED_GROUPS)]

    def untrained(self, chance: np.random.Generator) -> Arrays:
        return network.untrained(chance)

    def experience(self, arrays: Arrays, chance: np.random.Generator) -> Iterator[Observation]:
        played = [self._play(arrays, chance) for _ in range(_GROUPS_A_ROUND)]
        yield {name: np.stack([one[name] for one in played]) for name in played[0]}

    def loss(self, parameters: Parameters, minibatch: Parameters) -> Tensor:
        """For a Gaussian policy, the policy gradient is that of this product."""
        chosen = mean_actions(parameters, minibatch)
        is_stage = minibatch["shares"].swapaxes(-1, -2) > 0
        terms = -minibatch["pull"] * chosen + _PULL_TO_ZERO * is_stage * chosen**2
        return terms.sum() / _GROUPS_A_ROUND

    def score(self, arrays: Arrays) -> float:
        plans = ((group, network.learned(arrays, group)) for group in self._scored)
        return float(np.mean([follow(b, plan).makespan_s / b.bound_s for b, plan in plans]))

    def _play(self, arrays: Arrays, chance: np.random.Generator) -> Observation:
        seen, _ = (environment := self._environment).reset(seed=int(chance.integers(2**62)))
        group, centre = environment.question, mean_actions(arrays, seen)
        pull = np.zeros_like(centre)
        for _ in range(_PAIRS):
            noise = chance.standard_normal(centre.shape, np.float32)
            noise[len(group) :] = 0
            plans = (environment.answer(group, centre + s * _NOISE * noise) for s in (1, -1))
            ahead, behind = (environment.reward([follow(group, plan)]) for plan in plans)
            pull += noise * (ahead - behind) / (2 * _NOISE * _PAIRS)
        return {**seen, "pull": pull}
