"""What the learned policies share: a decision is put to a network as rows of numbers.

    Scene --ask--> Ask --rows--> features --scores--> the best action --act--> a job, or none

The steps are apart so that a trainer can score the asks of many episodes in one product. An
`Ask` is made of a `QueueView` alone, so no network can see how long a job will run.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wfxform.model.batch import QueueRules, Request
from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor, layers, new_layers
from wfxform.sim.job_queue.observation import Policy, QueueView

HIDDEN = (32, 16, 8)
JOB_FEATURES = 6
RULE_FEATURES = 2

Floats = NDArray[np.float32]


class Ask(NamedTuple):
    jobs: Sequence[Request]
    """One for each row."""
    fits: Sequence[bool]
    now_s: float
    procs: int
    free: int
    context: Sequence[float]
    """The features that all rows share."""
    usual_s: Sequence[float] = ()
    """For each row, how long its user's earlier jobs took, if the network is told."""


class Agent(Policy, ABC):
    window: ClassVar[int]
    """The most rows of an ask."""
    features: ClassVar[int]
    actions_a_row: ClassVar[int] = 1

    def __init__(self, arrays: Arrays, rules: QueueRules) -> None:
        self.arrays = arrays
        self.rule_features = float(rules.preset), float(rules.backfill == "none")

    @abstractmethod
    def ask(self, view: QueueView) -> Ask | Request | None:
        """Or the answer itself, where the network has no choice."""

    def act(self, view: QueueView, ask: Ask, action: int) -> Ask | Request | None:
        """The answer, or the next ask that it takes."""
        return ask.jobs[action]

    @classmethod
    def untrained(cls, chance: np.random.Generator) -> Arrays:
        sizes = cls.features, *HIDDEN, cls.actions_a_row
        return deaf_to_rules(new_layers("actor", sizes, chance, last_gain=0.05), "actor")

    @staticmethod
    def scores(parameters: Parameters, rows: Tensor) -> Tensor:
        """For each row, one for each of its actions."""
        return layers(parameters, "actor", rows)

    @staticmethod
    def rows(asks: Sequence[Ask]) -> Floats:
        """Times and widths are logarithms, so that one network serves clusters of any size."""
        shared = np.array([(ask.now_s, ask.procs, ask.free, *ask.context) for ask in asks])
        shared = shared.repeat([len(ask.jobs) for ask in asks], axis=0)
        jobs = [job for ask in asks for job in ask.jobs]
        procs = np.array([job.procs for job in jobs], np.float32)
        share = procs / shared[:, 1]
        rows = np.empty((len(jobs), JOB_FEATURES + shared.shape[1] - 3), np.float32)
        rows[:, 0] = scaled_s(shared[:, 0] - np.array([job.submit_s for job in jobs]))
        rows[:, 1] = scaled_s(np.array([job.estimate_s for job in jobs], np.float32))
        rows[:, 2] = np.log(share + 1e-3) / 1.5 + 2
        rows[:, 3] = 4 * share
        rows[:, 4] = np.log(procs / (shared[:, 2] + 1)).clip(-6, 6) / 2
        rows[:, 5] = [2.0 if fits else 0.0 for ask in asks for fits in ask.fits]
        rows[:, JOB_FEATURES:] = shared[:, 3:]
        return rows

    def rate(self, ask: Ask) -> Floats:
        rated: Floats = self.scores(self.arrays, self.rows([ask])).ravel()
        return rated

    def pick(self, view: QueueView) -> Request | None:
        ask = self.ask(view)
        while isinstance(ask, Ask):
            ask = self.act(view, ask, int(self.rate(ask).argmax()))
        return ask


class Chooser(Agent):
    """Chooses among the oldest jobs."""

    @abstractmethod
    def context(self, view: QueueView) -> Sequence[float]: ...

    def usual_s(self, view: QueueView, jobs: Sequence[Request]) -> Sequence[float]:
        return ()

    def ask(self, view: QueueView) -> Ask | Request:
        if len(view.choices) == 1:
            return view.choices[0]
        jobs = view.choices[: self.window]
        context = *self.context(view), *self.rule_features
        fits, usual_s = list(map(view.fits, jobs)), self.usual_s(view, jobs)
        return Ask(jobs, fits, view.now_s, view.site.procs, view.free, context, usual_s)

    def ranked(self, view: QueueView) -> Sequence[Request]:
        if not isinstance(ask := Chooser.ask(self, view), Ask):
            return view.choices
        best = np.argsort(-self.rate(ask), kind="stable")
        return [*(ask.jobs[at] for at in best), *view.choices[self.window :]]


def scaled_s(time_s: Tensor) -> Tensor:
    """From -2 for no time to 2 for two weeks."""
    return np.log(time_s + 30) / 2.65 - 3.3


def deaf_to_rules(arrays: Arrays, name: str) -> Arrays:
    """Rules that training never meets then change nothing, rather than something at random."""
    arrays[f"{name}.0.weight"][-RULE_FEATURES:] = 0
    return arrays
