"""Play many episodes in step, so that one product with the network decides for all of them."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wfxform.learn.batch.episodes import Course, Episode
from wfxform.learn.batch.returns import Doubles
from wfxform.model.batch import StartedJob
from wfxform.model.weights import Arrays
from wfxform.sim.job_queue.learned.agent import Ask, Floats
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.metrics import bounded_slowdowns

Integers = NDArray[np.int_]
Behaviour = Callable[[Floats], Floats]
"""From scores to the chance of each action; a row a decision, with -inf for no such action."""


class Decisions(NamedTuple):
    """A decision's rows, and its actions, lie together in `rows`, `scores` and `chances`."""

    rows: Floats
    scores: Floats
    chances: Floats
    row_counts: Integers
    plays: Integers
    times_s: Doubles
    actions: Integers


def play_together(
    course: Course,
    episodes: Sequence[Episode],
    rate: Callable[[Floats, Integers], Floats],
    exploring: tuple[Behaviour, np.random.Generator] | None = None,
) -> tuple[list[list[StartedJob]], Decisions | None]:
    """Each episode's runs and, when exploring, all decisions in order of step.

    `rate` scores the actions of rows, and is told the number of each row's episode.
    """
    agent, steps = AGENTS[course.model], list[Decisions]()
    models = [course.asks(episode, bool(exploring)) for episode in episodes]
    runs: list[list[StartedJob]] = [[] for _ in models]
    answers: dict[int, int | None] = dict.fromkeys(range(len(models)))
    while True:
        asks: dict[int, Ask] = {}
        for play, action in answers.items():
            try:
                asks[play] = next(models[play]) if action is None else models[play].send(action)
            except StopIteration as end:
                runs[play] = end.value
        if not asks:
            break
        asked, plays = list(asks.values()), np.array(list(asks))
        rows, counts = agent.rows(asked), np.array([len(ask.jobs) for ask in asked])
        scores, widths = rate(rows, plays.repeat(counts)).ravel(), counts * agent.actions_a_row
        exists = np.arange(widths.max()) < widths[:, None]
        table = np.full(exists.shape, -np.inf, np.float32)
        table[exists] = scores
        actions = table.argmax(axis=1)
        if exploring:
            behaviour, chance = exploring
            totals = (chances := behaviour(table)).cumsum(axis=1)
            actions = (totals <= chance.random((len(asked), 1)) * totals[:, -1:]).sum(axis=1)
            times_s = np.array([ask.now_s for ask in asked])
            steps.append(Decisions(rows, scores, chances[exists], counts, plays, times_s, actions))
        answers = dict(zip(asks, actions.tolist(), strict=True))
    return runs, Decisions(*map(np.concatenate, zip(*steps, strict=True))) if steps else None


def mean_slowdown(course: Course, episodes: Sequence[Episode], arrays: Arrays) -> float:
    scores = AGENTS[course.model].scores
    played, _ = play_together(course, episodes, lambda rows, _: scores(arrays, rows))
    return fmean(fmean(bounded_slowdowns(runs)) for runs in played)
