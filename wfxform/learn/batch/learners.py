"""The learner of each batch strategy, with what it is trained and scored on."""

import hashlib
from collections.abc import Sequence
from functools import partial

import msgspec

from wfxform.learn.batch.episodes import ALL_RULES, EPISODE_JOBS, Course, Stretch, synthetic
from wfxform.learn.batch.evolution import Evolution
from wfxform.learn.batch.learner import BatchLearner
from wfxform.learn.batch.linear_networks import STARTS
from wfxform.learn.batch.policy_gradient import PolicyGradient
from wfxform.learn.batch.q_learning import QLearning
from wfxform.model.batch import LoggedJob, Priorities, QueueRules, Site
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.experiment import USUAL, heuristic

_HELD_BACK = 0.1


def learner(
    model: str,
    *,
    log: tuple[Sequence[LoggedJob], Site] | None = None,
    rules: QueueRules | None = None,
    bases: Sequence[str] = (),
    priorities: Priorities = Priorities(),  # noqa: B008 (frozen)
    queues: Sequence[str] = (),
    reward: str = "slowdown",
    algorithm: str | None = None,
) -> BatchLearner | Evolution:
    """The end of a log is held back, for the score."""
    if log:
        jobs, site = log
        if len(jobs) < 2 * EPISODE_JOBS:
            raise BadInput(f"training needs {2 * EPISODE_JOBS:,} jobs or more, not {len(jobs):,}.")
        cut = len(jobs) - max(EPISODE_JOBS, int(_HELD_BACK * len(jobs)))
        taught, scored = [Stretch(jobs[:cut], site)], [Stretch(jobs[cut:], site)]
    else:
        taught, scored = synthetic("taught", 32), synthetic("scored", 8)
    every_rule = [rules] if rules else ALL_RULES
    settings = {
        "jobs": _digest(log) if log else "synthetic",
        "rules": ", ".join(one.name for one in every_rule),
        "reward": reward,
    }
    if model == "inspector":
        bases = bases or USUAL
        settings |= {"bases": ", ".join(bases), "queues": ", ".join(sorted(queues))}
        settings["priorities"] = _digest(priorities)
    makers = [partial(heuristic, name, priorities) for name in bases]
    course = Course(model, taught, every_rule, makers, frozenset(queues), reward)
    held_back = course._replace(stretches=scored)
    if model in STARTS and algorithm != "ppo":
        return Evolution(course, held_back, settings)
    return (QLearning if model == "dras-dql" else PolicyGradient)(course, held_back, settings)


def _digest(value: object) -> str:
    """So that training is not resumed on other jobs."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]
