"""Train a batch policy by an evolution strategy, on the slowdown of whole episodes.

A slowdown depends far more on which jobs arrive than on any one decision, so a policy gradient
is mostly noise. Here a round's candidates all play the same jobs, and choose just as the
simulator will, without chance. The centre of the search moves to the best of them.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from wfxform.learn.batch.episodes import SCORED_EPISODES, Course, Episode
from wfxform.learn.batch.linear_networks import STARTS, network, summed
from wfxform.learn.batch.rollouts import mean_slowdown, play_together
from wfxform.model.batch import StartedJob
from wfxform.model.weights import Arrays, Setting
from wfxform.sim.job_queue.learned.agent import Floats
from wfxform.sim.job_queue.metrics import SHORTEST_S

_EPISODE_JOBS = 1024
"""Shorter ones soon run out of new jobs, and so hide what starving a job costs."""
_EPISODES = 4
_TRIAL_EPISODES = 32
_PAIRS = 5
_PARENTS = np.log(4.5 / np.arange(1, 5))
"""How much each of the best four counts."""
_FIRST_SPREAD, _LAST_SPREAD = 0.35, 0.1

State = tuple[Floats, Floats, Floats]
"""The centre of the search, the best lines so far, and their costs."""


def _steadied_slowdown(episode: Episode, runs: Sequence[StartedJob]) -> float:
    """Half by each job's own runtime, which pays for foreseeing it, and half by that of its kind,
    which is less a matter of luck.
    """
    urgency = episode.urgency
    return 1 + fmean(
        [
            (run.start_s - run.request.submit_s)
            * (urgency[run.request.id] + 1 / max(run.end_s - run.start_s, SHORTEST_S))
            / 2
            for run in runs
        ]
    )


class Evolution:
    """If the course has rules both in and out of the preset, each kind gets a line of its own."""

    score_name = "mean bounded slowdown"

    def __init__(self, course: Course, scored: Course, settings: Mapping[str, Setting]) -> None:
        self.course, self.model = course._replace(length=_EPISODE_JOBS), course.model
        self.settings = {**settings, "algorithm": "evolution"}
        self._scored = scored._replace(length=_EPISODE_JOBS).spread(SCORED_EPISODES)
        self._trial = self.course.spread(_TRIAL_EPISODES)
        self._presets = sorted({rules.preset for rules in course.rules})
        self._held_back = cache(self._play_held_back)

    def untrained(self, chance: np.random.Generator) -> Arrays:
        return network(self.model, self.origin()[0])

    def origin(self) -> State:
        lines = np.zeros((len(self._presets), STARTS[self.model].shape[1]), np.float32)
        return lines, lines, np.zeros(len(lines), np.float32)

    def score(self, arrays: Arrays) -> float:
        return mean_slowdown(self.course, self._scored, arrays)

    def search(
        self, arrays: Arrays, state: State, done: float, chance: np.random.Generator
    ) -> tuple[Arrays, State]:
        """The arrays change only for the better, as judged on the same episodes each round."""
        centres, best, least = (part.copy() for part in state)
        for at, preset in enumerate(self._presets):
            trial = [episode for episode in self._trial if episode.rules.preset == preset]
            if done:
                centres[at] = self._moved(centres[at], preset, done, chance)
                (cost,) = self._costs(trial, centres[at, None])
            else:
                costs = self._costs(trial, np.vstack([best[at], STARTS[self.model]]))
                least[at], cost = costs[0], costs[1:].min()
                centres[at] = STARTS[self.model][costs[1:].argmin()]
            if cost < least[at] and not self._harms(centres[at], preset):
                best[at], least[at] = centres[at], cost
        return network(self.model, best), (centres, best, least)

    def _moved(
        self, line: Floats, preset: bool, done: float, chance: np.random.Generator
    ) -> Floats:
        course = self.course._replace(rules=[r for r in self.course.rules if r.preset == preset])
        episodes = [course.draw(chance) for _ in self._trial[:_EPISODES]]
        spread = _FIRST_SPREAD + (_LAST_SPREAD - _FIRST_SPREAD) * done
        steps = chance.normal(0, spread, (_PAIRS, len(line)))
        tried = (line + np.concatenate([steps, -steps])).astype(np.float32)
        ranks = self._costs(episodes, tried).argsort(kind="stable")
        mean = np.average(tried[ranks[: len(_PARENTS)]], axis=0, weights=_PARENTS)
        # Only a line's direction decides, so its growth would shrink the search unseen.
        return np.asarray(mean * np.linalg.norm(line) / np.linalg.norm(mean), np.float32)

    def _costs(self, episodes: Sequence[Episode], lines: Floats) -> Floats:
        """For each line, the mean root of the episodes' slowdowns.

        One crowded week would otherwise drown all that the others teach.
        """
        plays, own = [*episodes] * len(lines), lines.repeat(len(episodes), axis=0)
        played, _ = play_together(self.course, plays, lambda x, at: summed(self.model, x, own[at]))
        slowdowns = list(map(_steadied_slowdown, plays, played))
        return np.asarray(np.sqrt(slowdowns).reshape(len(lines), -1).mean(axis=1), np.float32)

    def _harms(self, line: Floats, preset: bool) -> bool:
        """Whether it makes an inspector worse than its base on the held-back jobs."""
        return self.model == "inspector" and (
            self._held_back(tuple(line), preset) > self._held_back((0,) * len(line), preset)
        )

    def _play_held_back(self, line: tuple[float, ...], preset: bool) -> float:
        episodes = [episode for episode in self._scored if episode.rules.preset == preset]
        return mean_slowdown(self.course, episodes, network(self.model, np.array([line], "f")))
