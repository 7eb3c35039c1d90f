"""An actor and a critic, trained by proximal policy optimisation (Schulman and others, 2017)."""

import jax
import jax.numpy as jnp
import numpy as np

from wfxform.learn.batch.learner import BatchLearner, Minibatch
from wfxform.scheduling.layers import Parameters, Tensor
from wfxform.sim.job_queue.learned.agent import Floats

_CLIP = 0.2
_CRITIC_SHARE = 0.1
_ENTROPY_BONUS = 0.003


class PolicyGradient(BatchLearner):
    def behaviour(self, scores: Floats) -> Floats:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def loss(self, parameters: Parameters, minibatch: Minibatch) -> Tensor:
        scores = self.agent.scores(parameters, minibatch.rows).ravel()
        best = jax.ops.segment_max(
            scores, minibatch.owners, len(minibatch.taken), indices_are_sorted=True
        )
        scores = scores - jax.lax.stop_gradient(best)[minibatch.owners]
        logarithms = scores - jnp.log(minibatch.total(jnp.exp(scores))[minibatch.owners])
        entropy = -minibatch.total(jnp.exp(logarithms) * logarithms)
        ratio = jnp.exp(logarithms[minibatch.taken]) / (minibatch.chances[minibatch.taken] + 1e-12)
        surprise = minibatch.targets - minibatch.values(parameters)
        advantage = jax.lax.stop_gradient(surprise)
        gain = jnp.minimum(ratio * advantage, ratio.clip(1 - _CLIP, 1 + _CLIP) * advantage)
        return minibatch.counts @ (_CRITIC_SHARE * surprise**2 - gain - _ENTROPY_BONUS * entropy)
