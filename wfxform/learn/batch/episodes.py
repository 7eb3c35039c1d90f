"""The episodes that a batch policy learns from: runs of consecutive jobs, on an empty cluster."""

import random
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cached_property
from itertools import cycle
from math import ceil
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wfxform.learn.batch.returns import Payments, capability, slowdown, urgencies
from wfxform.model.batch import LoggedJob, QueueRules, Request, Site, StartedJob
from wfxform.sim.job_queue.generator import generate
from wfxform.sim.job_queue.learned.agent import Agent, Ask
from wfxform.sim.job_queue.learned.catalogue import CHOOSERS
from wfxform.sim.job_queue.learned.inspector import REJECT, Inspector
from wfxform.sim.job_queue.learned.records import with_patience
from wfxform.sim.job_queue.model import play
from wfxform.sim.job_queue.observation import Policy, QueueView

EPISODE_JOBS = 512
SCORED_EPISODES = 8
_PERSISTS_S = 3 * 3600.0
ALL_RULES = (
    QueueRules("easy"),
    QueueRules("none"),
    QueueRules("easy", preset=True),
    QueueRules("none", preset=True),
)
_SYNTHETIC_JOBS = 1024

Asks = Generator[Ask, int, list[StartedJob]]


class Stretch:
    """Consecutive jobs of a log."""

    def __init__(self, jobs: Sequence[LoggedJob], site: Site) -> None:
        self.jobs, self.site, self.urgency = jobs, site, urgencies(jobs)


class Episode(NamedTuple):
    jobs: Sequence[LoggedJob]
    site: Site
    urgency: Mapping[int, float]
    rules: QueueRules
    base: Callable[[Site], Policy] | None


class _Persistent(Inspector):
    """Repeats its rejection of a job that does not fit, unasked, for some hours.

    Only a long run of such rejections changes anything, and chance alone would never try one.
    """

    @cached_property
    def _until_s(self) -> dict[int, float]:
        return {}

    def about(self, view: QueueView, job: Request) -> Ask | Request | None:
        repeats = view.now_s < self._until_s.get(job.id, -1) and not view.fits(job)
        if repeats and not self.spares(view, job):
            return self.hold(view, job)
        return super().about(view, job)

    def act(self, view: QueueView, ask: Ask, action: int) -> Ask | Request | None:
        if action == REJECT and not ask.fits[0]:
            self._until_s[ask.jobs[0].id] = view.now_s + _PERSISTS_S
        return super().act(view, ask, action)


class Course(NamedTuple):
    """All that episodes are drawn from."""

    model: str
    stretches: Sequence[Stretch]
    rules: Sequence[QueueRules] = (QueueRules(),)
    bases: Sequence[Callable[[Site], Policy]] = ()
    """What an inspector inspects."""
    queues: frozenset[str] = frozenset()
    reward: str = "slowdown"
    length: int = EPISODE_JOBS

    def draw(self, chance: np.random.Generator) -> Episode:
        stretch = self.stretches[int(chance.integers(len(self.stretches)))]
        first = int(chance.integers(max(len(stretch.jobs) - self.length, 0) + 1))
        jobs = stretch.jobs[first : first + self.length]
        rules = self.rules[int(chance.integers(len(self.rules)))]
        base = self.bases[int(chance.integers(len(self.bases)))] if self.bases else None
        return Episode(jobs, stretch.site, stretch.urgency, rules, base)

    def spread(self, most: int) -> list[Episode]:
        """Evenly over the jobs, sharing none. The rules take turns, as do the bases under each."""
        places = [
            (stretch, first)
            for stretch in self.stretches
            for first in range(0, max(len(stretch.jobs) - self.length, 0) + 1, self.length)
        ]
        places = places[:: ceil(len(places) / most)]
        bases: Sequence[Callable[[Site], Policy] | None] = [*self.bases] or [None]
        kinds = cycle([(rules, base) for base in bases for rules in self.rules])
        return [
            Episode(one.jobs[first : first + self.length], one.site, one.urgency, *next(kinds))
            for one, first in places
        ]

    def payments(self, episode: Episode, runs: Sequence[StartedJob]) -> Payments:
        if self.reward == "capability":
            return capability(runs, episode.site.procs)
        return slowdown(runs, episode.urgency)

    def asks(self, episode: Episode, exploring: bool = False) -> Asks:
        """The model, reduced to the decisions that are the network's. Its caller makes those."""
        agent: Agent
        if episode.base:
            inspector = _Persistent if exploring else Inspector
            agent = inspector({}, episode.rules, episode.base(episode.site), self.queues)
        else:
            agent = CHOOSERS[self.model]({}, episode.rules)
        model = play(episode.jobs, episode.site, with_patience(episode.rules), agent)
        try:
            view = next(model)
            while True:
                ask = agent.ask(view)
                while isinstance(ask, Ask):
                    ask = agent.act(view, ask, (yield ask))
                view = model.send(ask)
        except StopIteration as end:
            runs: list[StartedJob] = end.value
            return runs


def synthetic(name: str, count: int) -> list[Stretch]:
    """Generated logs that differ as sites do: in size, load, widths, estimates and crashes."""
    chance, stretches = random.Random(name), []
    for _ in range(count):
        procs, widest = chance.choice((64, 128, 256, 1024)), chance.choice((1, 2))
        load = chance.uniform(0.6, 1.1) / widest
        jobs = generate(_SYNTHETIC_JOBS, procs * widest, load, chance.getrandbits(62)).jobs
        if chance.random() < 0.25:
            varied = [replace(j, request=replace(j.request, estimate_s=j.runtime_s)) for j in jobs]
        else:
            crashes = chance.uniform(0, 0.2)
            varied = [
                replace(job, runtime_s=min(job.runtime_s, chance.randint(1, 90)))
                if chance.random() < crashes
                else job
                for job in jobs
            ]
        stretches.append(Stretch(varied, Site(procs)))
    return stretches
