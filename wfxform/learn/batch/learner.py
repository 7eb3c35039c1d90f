"""A round of training for a batch policy, but for the algorithm: play, credit, and cut up.

Queues differ in length, so a minibatch holds its decisions' rows end to end, with the number of
the decision that each belongs to. That wastes little on padding, and has one shape.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import jax
import numpy as np

from wfxform.learn.batch.episodes import SCORED_EPISODES, Course, Episode
from wfxform.learn.batch.returns import Doubles, relative_returns
from wfxform.learn.batch.rollouts import Decisions, Integers, mean_slowdown, play_together
from wfxform.model.batch import StartedJob
from wfxform.model.weights import Arrays, Setting
from wfxform.scheduling.layers import Parameters, Tensor, layers
from wfxform.sim.job_queue.learned.agent import Floats
from wfxform.sim.job_queue.learned.catalogue import AGENTS, untrained

_EPISODES = 4
_PLAYS = 4
_DECISIONS = 1024
_ROWS = 8 * _DECISIONS
_PASSES = 2
_MOST_MINIBATCHES = 16


class Minibatch(NamedTuple):
    rows: Tensor
    owners: Tensor
    """For each action, its decision. Padding belongs to the last, which is itself padding."""
    chances: Tensor
    """Of each action, when it was played."""
    states: Tensor
    """For each decision, the mean of its rows."""
    taken: Tensor
    targets: Tensor
    counts: Tensor
    """0 for padding, and otherwise 1 over the number of decisions in a full minibatch."""

    def total(self, values: Tensor) -> Tensor:
        """From a value for each action to their sum for each decision."""
        return jax.ops.segment_sum(values, self.owners, _DECISIONS, indices_are_sorted=True)

    def values(self, parameters: Parameters) -> Tensor:
        return layers(parameters, "critic", self.states)[:, 0]


class BatchLearner(ABC):
    score_name = "mean bounded slowdown"
    learning_rate = 3e-3

    def __init__(self, course: Course, scored: Course, settings: Mapping[str, Setting]) -> None:
        self.course, self.model, self.agent = course, course.model, AGENTS[course.model]
        self.settings = settings
        self._scored = scored.spread(SCORED_EPISODES)

    @abstractmethod
    def behaviour(self, scores: Floats) -> Floats:
        """The chance of each action while learning. See `Behaviour`."""

    @abstractmethod
    def loss(self, parameters: Parameters, minibatch: Minibatch) -> Tensor: ...

    def targets(
        self, arrays: Arrays, decisions: Decisions, states: Floats, returns: Doubles
    ) -> Doubles:
        return returns

    def untrained(self, chance: np.random.Generator) -> Arrays:
        return untrained(self.model, chance)

    def score(self, arrays: Arrays) -> float:
        return mean_slowdown(self.course, self._scored, arrays)

    def experience(self, arrays: Arrays, chance: np.random.Generator) -> Iterator[Minibatch]:
        drawn = [self.course.draw(chance) for _ in range(_EPISODES)]
        episodes = [episode for episode in drawn for _ in range(_PLAYS)]
        runs, decisions = play_together(
            self.course,
            episodes,
            lambda x, _: self.agent.scores(arrays, x),
            (self.behaviour, chance),
        )
        if decisions is None:
            return
        counts = decisions.row_counts
        firsts = np.cumsum(counts) - counts
        states = (np.add.reduceat(decisions.rows, firsts) / counts[:, None]).astype(np.float32)
        targets = self.targets(arrays, decisions, states, self._returns(drawn, runs, decisions))
        left = np.concatenate([chance.permutation(len(counts)) for _ in range(_PASSES)])
        room = min(_ROWS, _DECISIONS * self.agent.window)
        for _ in range(_MOST_MINIBATCHES):
            some = left[: _DECISIONS - 1]
            some = some[np.cumsum(counts[some]) < room]
            if not len(some):
                return
            left = left[len(some) :]
            yield self._minibatch(decisions, some, firsts[some], states[some], targets[some], room)

    def _returns(
        self, drawn: list[Episode], runs: list[list[StartedJob]], decisions: Decisions
    ) -> Doubles:
        returns = np.zeros(len(decisions.plays))
        for number, episode in enumerate(drawn):
            plays = range(number * _PLAYS, (number + 1) * _PLAYS)
            places = [np.flatnonzero(decisions.plays == play) for play in plays]
            payments = [self.course.payments(episode, runs[play]) for play in plays]
            times_s = [decisions.times_s[own] for own in places]
            leads = np.concatenate(relative_returns(payments, times_s))
            if len(leads):
                # One crowded week would otherwise drown all that the others teach.
                returns[np.concatenate(places)] = leads / (leads.std() + 1e-3)
        return returns / (float(returns.std()) + 1e-9)

    def _minibatch(
        self,
        decisions: Decisions,
        some: Integers,
        firsts: Integers,
        states: Floats,
        targets: Doubles,
        room: int,
    ) -> Minibatch:
        counts, each = decisions.row_counts[some], self.agent.actions_a_row
        starts = np.cumsum(counts) - counts
        rows = np.repeat(firsts - starts, counts) + np.arange(counts.sum())
        owners = np.repeat(np.arange(len(some), dtype=np.int32), counts * each)
        return Minibatch(
            rows=_padded(decisions.rows[rows], room),
            owners=_padded(owners, room * each, _DECISIONS - 1),
            chances=_padded(decisions.chances.reshape(-1, each)[rows].ravel(), room * each, 1),
            states=_padded(states, _DECISIONS),
            taken=_padded(starts * each + decisions.actions[some], _DECISIONS).astype(np.int32),
            targets=_padded(targets.astype(np.float32), _DECISIONS),
            counts=_padded(np.full(len(some), 1 / _DECISIONS, np.float32), _DECISIONS),
        )


def _padded(values: Tensor, length: int, fill: int = 0) -> Tensor:
    padded = np.full((length, *values.shape[1:]), fill, values.dtype)
    padded[: len(values)] = values
    return padded
