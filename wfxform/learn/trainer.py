"""The loop that every learned strategy shares: play, improve, report, save.

A round's chance comes from the seed and the round's number alone, and a checkpoint holds the
optimiser's state. So training that was stopped and resumed ends with the same weights as
training that was not.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import jax
import numpy as np
import optax
from msgspec.structs import replace

from wfxform.formats.authorship import mark_as_own
from wfxform.formats.weights import read_weights, shapes, write_weights
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.training import Progress, Schedule, Trained
from wfxform.model.weights import Arrays, Setting, Weights
from wfxform.scheduling.layers import Parameters, Tensor

_REPORTS = 20
_SAVE_EVERY_S = 20.0
_LAST_RATE_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0


class Trainee(Protocol):
    """One algorithm on one environment."""

    model: str
    score_name: str

    @property
    def settings(self) -> Mapping[str, Setting]: ...

    def untrained(self, chance: np.random.Generator) -> Arrays: ...

    def score(self, arrays: Arrays) -> float:
        """How the greedy policy does on fixed cases that it is not trained on. Lower is better."""


class Learner(Trainee, Protocol):
    """Learns by gradients. It keeps nothing from round to round but the arrays."""

    learning_rate: float

    def experience(self, arrays: Arrays, chance: np.random.Generator) -> Iterable[Any]:
        """Play one round with NumPy. Each minibatch, a tree of arrays, gives one gradient step.

        Keep their shapes fixed: JAX compiles `loss` again for every new one.
        """

    def loss(self, parameters: Parameters, minibatch: Any) -> Tensor: ...


@runtime_checkable
class Searcher(Trainee, Protocol):
    """Learns without gradients. It keeps nothing but the arrays and a state, of float32 arrays."""

    def origin(self) -> Any:
        """The first state."""

    def search(
        self, arrays: Arrays, state: Any, done: float, chance: np.random.Generator
    ) -> tuple[Arrays, Any]:
        """One round, after the share `done` of them."""


def checkpoint_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.checkpoint")


def train(
    learner: Learner | Searcher,
    output: Path,
    schedule: Schedule,
    report: Callable[[Progress], None] = lambda _: None,
) -> Trained:
    """Write the weights to `output`, and until the last round is done a checkpoint beside it."""
    began = saved = time.monotonic()
    training = _Training(learner, schedule)
    untrained_score = score = learner.score(training.weights.arrays)
    checkpoint = checkpoint_of(output)
    if schedule.resume:
        training.restore(checkpoint)
    elif checkpoint.exists():
        raise BadInput("holds unfinished training. Pass --resume, or remove it.", checkpoint)
    write_weights(training.checkpoint(), checkpoint)
    for done in training.rounds():
        now = time.monotonic()
        stops = done == schedule.rounds or now - began >= schedule.time_limit_s
        if stops or done % math.ceil(schedule.rounds / _REPORTS) == 0:
            score = learner.score(training.weights.arrays)
            report(Progress(done, schedule.rounds, learner.score_name, score, now - began))
        if done < schedule.rounds and (stops or now - saved >= _SAVE_EVERY_S):
            write_weights(training.checkpoint(), checkpoint)
            saved = now
        if stops:
            break
    write_weights(training.weights, output)
    mark_as_own(output)
    finished = training.weights.rounds == schedule.rounds
    if finished:
        checkpoint.unlink()
    return Trained(
        model=learner.model,
        weights=str(output),
        checkpoint=None if finished else str(checkpoint),
        rounds=training.weights.rounds,
        parameters=sum(array.size for array in training.weights.arrays.values()),
        score_name=learner.score_name,
        untrained_score=untrained_score,
        score=score,
        elapsed_s=time.monotonic() - began,
    )


class _Training:
    """The weights, and the `state` that a checkpoint must hold besides: a tree of arrays."""

    def __init__(self, learner: Learner | Searcher, schedule: Schedule) -> None:
        self.method = learner if isinstance(learner, Searcher) else _Descent(learner)
        self.schedule, self.state = schedule, self.method.origin()
        self.weights = Weights(
            model=learner.model,
            arrays=learner.untrained(np.random.default_rng([schedule.seed, 0])),
            seed=schedule.seed,
            settings={**learner.settings, "rounds": schedule.rounds},
        )

    def rounds(self) -> Iterator[int]:
        total = self.schedule.rounds
        for number in range(self.weights.rounds + 1, total + 1):
            chance, done = np.random.default_rng([self.schedule.seed, number]), (number - 1) / total
            arrays, self.state = self.method.search(self.weights.arrays, self.state, done, chance)
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise TaskFailed(f"Training diverged in round {number}. Try another --seed.")
            self.weights = replace(self.weights, arrays=arrays, rounds=number)
            yield number

    def checkpoint(self) -> Weights:
        leaves = enumerate(jax.tree.leaves(self.state))
        optimiser = {str(place): np.asarray(leaf, np.float32) for place, leaf in leaves}
        return replace(self.weights, optimiser=optimiser)

    def restore(self, path: Path) -> None:
        if not path.exists():
            raise BadInput("does not exist, so there is nothing to resume. Drop --resume.", path)
        fresh, total = self.checkpoint(), self.schedule.rounds
        found = read_weights(path, fresh.model, fresh.arrays)
        then, now = ({"seed": one.seed, **one.settings} for one in (found, fresh))
        for key in sorted(then.keys() | now.keys()):
            if then.get(key) != now.get(key):
                problem = f"was begun with {key} {then.get(key)!r}, not {now.get(key)!r}."
                raise BadInput(f"{problem} Resume with the same options.", path)
        if shapes(found.optimiser) != shapes(fresh.optimiser) or found.rounds >= total:
            raise BadInput("is not a checkpoint of unfinished training. Remove it.", path)
        leaves, tree = jax.tree.flatten(self.state)
        stored = [found.optimiser[str(at)].astype(leaf.dtype) for at, leaf in enumerate(leaves)]
        self.state = jax.tree.unflatten(tree, stored)
        self.weights = replace(found, optimiser={})


class _Descent:
    """Adam with clipped gradients, at a rate that falls along a cosine over the rounds."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.step = learner, jax.jit(self._step)
        clip = optax.clip_by_global_norm(_MAX_GRADIENT_NORM)
        self.adam = optax.chain(clip, optax.scale_by_adam())

    def origin(self) -> Any:
        return self.adam.init(dict(self.learner.untrained(np.random.default_rng(0))))

    def search(
        self, arrays: Arrays, state: Any, done: float, chance: np.random.Generator
    ) -> tuple[Arrays, Any]:
        fall, parameters = (1 + np.cos(np.pi * done)) / 2, dict(arrays)
        rate = self.learner.learning_rate * (_LAST_RATE_SHARE + (1 - _LAST_RATE_SHARE) * fall)
        for minibatch in self.learner.experience(arrays, chance):
            parameters, state = self.step(parameters, state, minibatch, np.float32(rate))
        return {name: np.asarray(array) for name, array in parameters.items()}, state

    def _step(self, parameters: Parameters, state: Any, minibatch: Any, rate: Tensor) -> Any:
        updates, state = self.adam.update(jax.grad(self.learner.loss)(parameters, minibatch), state)
        return jax.tree.map(lambda old, update: old - rate * update, parameters, updates), state
