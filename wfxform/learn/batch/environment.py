"""A learned batch strategy's decisions as a Gymnasium environment, for a trainer of your own."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np

from wfxform.learn.batch.episodes import Asks, Course, synthetic
from wfxform.learn.environment import ModelEnv
from wfxform.model.batch import StartedJob
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.heuristics import HEURISTICS
from wfxform.sim.job_queue.learned.agent import Ask
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.metrics import bounded_slowdowns

_REACH = 8.0
_TRIES = 100


class BatchEnv(ModelEnv[Ask, int, list[StartedJob]]):
    """`rows` has the features, padded to the window, and `allowed` marks the actions that exist;
    any other counts as the first. The last step's reward is minus the mean bounded slowdown.

    Given only a strategy's name, it plays synthetic jobs under EASY, and the inspector's base is
    sjf.
    """

    def __init__(self, course: Course | str) -> None:
        if isinstance(course, str):
            bases = [lambda _: HEURISTICS["sjf"]()] if course == "inspector" else []
            course = Course(course, synthetic("taught", 8), bases=bases)
        self.course, self.agent = course, AGENTS[course.model]
        window, actions = self.agent.window, self.agent.window * self.agent.actions_a_row
        self.observation_space = gymnasium.spaces.Dict(
            {
                "rows": gymnasium.spaces.Box(-_REACH, _REACH, (window, self.agent.features)),
                "allowed": gymnasium.spaces.MultiBinary(actions),
            }
        )
        self.action_space = gymnasium.spaces.Discrete(actions)

    def begin(self, options: dict[str, Any]) -> Asks:
        for _ in range(_TRIES):
            episode = self.course.draw(self.np_random)
            if next(self.course.asks(episode), None):
                return self.course.asks(episode)
        raise BadInput("these jobs hardly ever queue, so there is nothing to decide.")

    def observe(self, question: Ask) -> dict[str, Any]:
        rows = np.zeros((self.agent.window, self.agent.features), np.float32)
        rows[: len(question.jobs)] = self.agent.rows([question]).clip(-_REACH, _REACH)
        allowed = np.arange(self.agent.window) < len(question.jobs)
        return {"rows": rows, "allowed": allowed.repeat(self.agent.actions_a_row).astype(np.int8)}

    def answer(self, question: Ask, action: int) -> int:
        return int(action) if 0 <= action < len(question.jobs) * self.agent.actions_a_row else 0

    def reward(self, result: Sequence[StartedJob] | None) -> float:
        return -fmean(bounded_slowdowns(result)) if result else 0.0
