"""Play many episodes in step, so that one product with the network decides for all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wfxform.learn.batch.episodes import Asks, Course, Episode
from wfxform.learn.batch.returns import Doubles
from wfxform.model.batch import StartedJob
from wfxform.model.weights import Arrays
from wfxform.sim.job_queue.learned.agent import Ask, Floats
from wfxform.sim.job_queue.learned.catalogue import AGENTS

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


def greedy(scores: Floats) -> Floats:
    return np.asarray(np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None], np.float32)


def play_together(
    course: Course,
    episodes: Sequence[Episode],
    arrays: Arrays,
    behaviour: Behaviour,
    chance: np.random.Generator,
) -> tuple[list[list[StartedJob]], Decisions | None]:
    """Each episode's runs, and all decisions in order of step, if there were any."""
    models = [course.asks(episode, exploring=behaviour is not greedy) for episode in episodes]
    steps: list[Decisions] = []

    def decide(asks: dict[int, Ask]) -> Integers:
        steps.append(_decide(course, asks, arrays, behaviour, chance))
        return steps[-1].actions

    runs = _in_step(models, decide)
    return runs, Decisions(*map(np.concatenate, zip(*steps, strict=True))) if steps else None


def play_greedily(
    course: Course, episodes: Sequence[Episode], rate: Callable[[Floats, Integers], Floats]
) -> list[list[StartedJob]]:
    """`rate` scores the actions of rows, and is told the number of each row's episode."""
    agent = AGENTS[course.model]

    def decide(asks: dict[int, Ask]) -> Integers:
        asked = list(asks.values())
        counts = np.array([len(ask.jobs) for ask in asked])
        scores = rate(agent.rows(asked), np.array(list(asks)).repeat(counts))
        best: Integers = _table(scores.ravel(), counts * agent.actions_a_row)[0].argmax(axis=1)
        return best

    return _in_step([course.asks(episode) for episode in episodes], decide)


def _in_step(
    models: Sequence[Asks], decide: Callable[[dict[int, Ask]], Integers]
) -> list[list[StartedJob]]:
    runs: list[list[StartedJob]] = [[] for _ in models]
    answers: list[tuple[int, int | None]] = [(play, None) for play in range(len(models))]
    while True:
        asks: dict[int, Ask] = {}
        for play, action in answers:
            try:
                asks[play] = next(models[play]) if action is None else models[play].send(action)
            except StopIteration as end:
                runs[play] = end.value
        if not asks:
            return runs
        answers = list(zip(asks, decide(asks).tolist(), strict=True))


def _table(scores: Floats, counts: Integers) -> tuple[Floats, NDArray[np.bool_]]:
    """A row of scores for each decision, and which of its places exist."""
    exists = np.arange(counts.max()) < counts[:, None]
    table = np.full(exists.shape, -np.inf, np.float32)
    table[exists] = scores
    return table, exists


def _decide(
    course: Course,
    asks: dict[int, Ask],
    arrays: Arrays,
    behaviour: Behaviour,
    chance: np.random.Generator,
) -> Decisions:
    agent, asked = AGENTS[course.model], list(asks.values())
    rows, row_counts = agent.rows(asked), np.array([len(ask.jobs) for ask in asked])
    scores, counts = agent.scores(arrays, rows).ravel(), row_counts * agent.actions_a_row
    table, exists = _table(scores, counts)
    chances = behaviour(table)
    totals = chances.cumsum(axis=1)
    actions = (totals <= chance.random((len(asked), 1)) * totals[:, -1:]).sum(axis=1)
    times_s = np.array([ask.now_s for ask in asked])
    plays = np.array(list(asks))
    return Decisions(rows, scores, chances[exists], row_counts, plays, times_s, actions)
