"""SchedInspector (Zhang and others, 2022): a network that may reject another policy's pick.

A rejected job stays queued until the next event, or for ten minutes. In the preset, which is
the paper's simulator, the inspected queues stand still meanwhile. Elsewhere the base picks
again among the other jobs, as a scheduler does when one of its jobs is put on hold.
"""

from collections.abc import Collection, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from wfxform.model.batch import QueueRules, Request
from wfxform.model.weights import Arrays
from wfxform.scheduling.layers import Parameters, Tensor
from wfxform.sim.job_queue.learned.agent import (
    HIDDEN,
    RULE_FEATURES,
    Agent,
    Ask,
    Floats,
    scaled_s,
)
from wfxform.sim.job_queue.metrics import SHORTEST_S
from wfxform.sim.job_queue.observation import REJECTION_S, Policy, QueueView

FEATURES = (
    "wait_s",
    "estimate_s",
    "rejected_s",
    "fits_in_s",
    "procs_share",
    "free_share",
    "fits",
    "queued",
    "delay_cost",
)
MOST_REJECTED_S = 48 * 3600.0
"""In all, for one job. So even a network that rejects everything lets each job go."""
REJECT = 1
_FITS = FEATURES.index("fits")
_PRESET = len(FEATURES)
_MOST_HELD = 8
"""At one moment. The next pick goes uninspected."""
_LEANING = np.array([0, -0.5], np.float32)
RELUCTANCE = np.array([0, -4], np.float32)
_COUNTED = 128
"""How many queued jobs make up the cost of a delay, so that a long queue costs no more time."""


class Inspection(NamedTuple):
    ask: Ask
    rejected: bool


class Inspector(Agent):
    window = 1
    features = len(FEATURES) + RULE_FEATURES
    actions_a_row = 2

    def __init__(
        self,
        arrays: Arrays,
        rules: QueueRules,
        base: Policy,
        queues: Collection[str] = (),
        verdicts: list[Inspection] | None = None,
    ) -> None:
        """Without `queues` it inspects all. Each of its decisions is added to `verdicts`."""
        super().__init__(arrays, rules)
        self.base, self.queues, self.verdicts = base, queues, verdicts
        self.order = base.order
        self.backfills = base.backfills or bool(queues) or not rules.preset
        self._stands_still = rules.preset
        self._rejected_s: dict[int, float] = {}
        self._held: set[int] = set()
        self._held_s = 0.0

    def ask(self, view: QueueView) -> Ask | Request | None:
        self._release(view)
        seen = view
        if self._held:
            seen = copy(view)
            seen.choices = self._not_held(view.choices)
        job = self.base.pick(seen) if seen.choices else None
        return job if job is None or view.asks == "backfill" else self.about(view, job)

    def act(self, view: QueueView, ask: Ask, action: int) -> Ask | Request | None:
        self._record(ask, action)
        return self.hold(view, ask.jobs[0]) if action == REJECT else ask.jobs[0]

    def hold(self, view: QueueView, job: Request) -> Ask | Request | None:
        self._held.add(job.id)
        return self.ask(view)

    def spares(self, view: QueueView, job: Request) -> bool:
        return (
            self._rejected_s.get(job.id, 0.0) >= MOST_REJECTED_S
            or len(self._held) >= _MOST_HELD
            or (bool(self.queues) and job.queue not in self.queues)
        )

    def ranked(self, view: QueueView) -> Sequence[Request]:
        self._release(view)
        jobs = self.base.ranked(view)
        for job in self._not_held(jobs):
            if not isinstance(ask := self.about(view, job), Ask):
                break
            self._record(ask, action := int(self.rate(ask).argmax()))
            if action != REJECT:
                break
            self._held.add(job.id)
        return self._not_held(jobs)

    @classmethod
    def untrained(cls, chance: np.random.Generator) -> Arrays:
        """It leans towards accepting, and so begins as its base."""
        return {**super().untrained(chance), f"actor.{len(HIDDEN)}.bias": _LEANING}

    @staticmethod
    def scores(parameters: Parameters, rows: Tensor) -> Tensor:
        """In the preset, rejecting at random jobs that fit idles the cluster, and training would
        end in never rejecting anything. So it starts out reluctant to.
        """
        idles = (rows[:, _FITS, None] > 0) & (rows[:, _PRESET, None] > 0)
        return Agent.scores(parameters, rows) + idles * RELUCTANCE

    @staticmethod
    def rows(asks: Sequence[Ask]) -> Floats:
        rows = np.array([ask.context for ask in asks], np.float32)
        rows[:, :4] = scaled_s(rows[:, :4])
        rows[:, 4] = np.log(rows[:, 4] + 1e-3) / 1.5 + 2
        rows[:, 5] = np.log(rows[:, 5] + 1e-2) / 1.5 + 1.5
        rows[:, 6] = 2 * rows[:, 6] - 1
        rows[:, 7:9] = np.log1p(rows[:, 7:9]) / 1.5 - 1
        return rows

    def _release(self, view: QueueView) -> None:
        """A rejection is over once the clock has moved, and counts for as long as it lasted."""
        if (lasted_s := view.now_s - self._held_s) > 0:
            for held in self._held:
                self._rejected_s[held] = self._rejected_s.get(held, 0.0) + lasted_s
            self._held.clear()
        self._held_s = view.now_s

    def about(self, view: QueueView, job: Request) -> Ask | Request | None:
        if self.spares(view, job):
            return job
        now_s, procs = view.now_s, view.site.procs
        wait_s, rejected_s = now_s - job.submit_s, self._rejected_s.get(job.id, 0.0)
        fits, queue = view.fits(job), view.queue[:_COUNTED]
        cost = sum([1 / (j.estimate_s if j.estimate_s > SHORTEST_S else SHORTEST_S) for j in queue])
        context = (
            *(wait_s, job.estimate_s, rejected_s),
            0.0 if fits else view.reservation(job)[0] - now_s,
            *(job.procs / procs, view.free / procs, fits, len(queue), cost * REJECTION_S),
            *self.rule_features,
        )
        return Ask((job,), (fits,), now_s, procs, view.free, context)

    def _not_held(self, jobs: Sequence[Request]) -> list[Request]:
        if self._held and self._stands_still:
            return [job for job in jobs if job.queue not in self.queues] if self.queues else []
        return [job for job in jobs if job.id not in self._held]

    def _record(self, ask: Ask, action: int) -> None:
        if self.verdicts is not None:
            self.verdicts.append(Inspection(ask, action == REJECT))
