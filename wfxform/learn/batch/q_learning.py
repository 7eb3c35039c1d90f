"""Deep Q-learning, with a duelling network and Peng's Q(lambda) targets.

    Q(state, job) = critic(state) + score(job) - the mean score of what is played

A job's choice moves Q far less than the state does. Kept apart so, the critic's errors cannot
pass for the merit of a job.
"""

import numpy as np

from wfxform.learn.batch.learner import BatchLearner, Minibatch
from wfxform.learn.batch.returns import HORIZON_S, Doubles
from wfxform.learn.batch.rollouts import Decisions
from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor, layers
from wfxform.sim.job_queue.learned.agent import Floats

_EXPLORED = 0.2
_LAMBDA = 0.9


class QLearning(BatchLearner):
    learning_rate = 2e-3

    def behaviour(self, scores: Floats) -> Floats:
        exists = np.isfinite(scores)
        anything = exists / exists.sum(axis=1, keepdims=True)
        best = np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]
        return np.asarray((1 - _EXPLORED) * best + _EXPLORED * anything, np.float32)

    def targets(
        self, arrays: Arrays, decisions: Decisions, states: Floats, returns: Doubles
    ) -> Doubles:
        """The reward until the next decision, and then a blend of its best Q and its target."""
        scores, firsts = decisions.scores, np.cumsum(decisions.row_counts) - decisions.row_counts
        played = np.add.reduceat(scores * decisions.chances, firsts)
        best = layers(arrays, "critic", states)[:, 0] + np.maximum.reduceat(scores, firsts) - played
        order = np.argsort(decisions.plays, kind="stable")
        goes_on = np.diff(decisions.plays[order]) == 0
        discounts = (goes_on * np.exp(-abs(np.diff(decisions.times_s[order])) / HORIZON_S)).tolist()
        errors = (best - returns)[order].tolist()
        shifts = [0.0] * len(order)
        for at in reversed(range(len(discounts))):
            shifts[at] = discounts[at] * ((1 - _LAMBDA) * errors[at + 1] + _LAMBDA * shifts[at + 1])
        targets = returns.copy()
        targets[order] += shifts
        return targets

    def loss(self, parameters: Parameters, minibatch: Minibatch) -> Tensor:
        scores = self.agent.scores(parameters, minibatch.rows).ravel()
        q = (
            minibatch.values(parameters)
            + scores[minibatch.taken]
            - minibatch.total(scores * minibatch.chances)
        )
        return minibatch.counts @ (q - minibatch.targets) ** 2
