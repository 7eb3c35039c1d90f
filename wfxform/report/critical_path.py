"""The chain of tasks that decided the makespan, traced back from the task that ended last.

    producer    ======
    early run   ==...........====        Work done while a producer still ran is off the path:
    finish             ..........=       the path enters an early run after its last wait.
    path        ======       =====
                      ^^^^^^^ waited

A task was held up by the parent that ended last; an early run, by the last input to arrive during
its wait, or else by a producer that was still writing; a finish, by its early run. Time in which
the next step could have gone on, but did not, counts as waited. So work and waits add up to the
makespan.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable

from msgspec import Struct

from wfxform.model.workflow import TaskId
from wfxform.report.runs import Run, is_added


class Step(Struct, frozen=True, array_like=True):
    span: int
    start_s: float
    end_s: float
    waited_s: float
    """Just before `start_s`: for a slot, a transfer or the engine."""


class Stage(Struct, frozen=True):
    """All the steps of one task type."""

    name: str
    tasks: int
    work_s: float
    waited_s: float


def critical_path(run: Run) -> list[Step]:
    """Empty where the record has no edges."""
    spans, causes = run.trace.spans, _Causes(run)
    own = (at for at, span in enumerate(spans) if not is_added(span))
    at = causes.latest(own) if run.has_edges else None
    steps: list[Step] = []
    now_s = run.makespan_s
    seen: set[int] = set()
    while at is not None and at not in seen:
        seen.add(at)
        span, cause = spans[at], None
        for since_s, until_s in reversed(((-math.inf, span.start_s), *span.blocked)):
            if since_s >= now_s:
                continue
            # Other engines' clocks are coarse: a child may seem to begin before its parent ends.
            until_s = min(until_s, now_s)
            cause = causes.of(at, since_s, until_s)
            cause = None if cause in seen else cause
            ready_s = min(until_s, max(since_s, 0) if cause is None else spans[cause].end_s)
            steps.append(Step(at, until_s, now_s, until_s - ready_s))
            now_s = ready_s
            if cause is not None:
                break
        at = cause
    return steps[::-1]


def stages(run: Run, steps: Iterable[Step]) -> list[Stage]:
    by_type: dict[str, list[Step]] = {}
    spans = run.trace.spans
    for step in steps:
        by_type.setdefault(run.type_of(spans[step.span]), []).append(step)
    return [
        Stage(
            name,
            len({spans[step.span].reducer or spans[step.span].task for step in group}),
            sum(step.end_s - step.start_s for step in group),
            sum(step.waited_s for step in group),
        )
        for name, group in by_type.items()
    ]


class _Causes:
    def __init__(self, run: Run) -> None:
        self.run, self.spans = run, run.trace.spans
        self.arrivals: dict[TaskId, list[int]] = {}

    def latest(self, candidates: Iterable[int]) -> int | None:
        return max(candidates, key=lambda at: (self._end_s(at), at), default=None)

    def of(self, at: int, since_s: float, until_s: float) -> int | None:
        """What ended this wait of a span; the one from minus infinity is the wait to begin."""
        span, candidates = self.spans[at], []
        if since_s == -math.inf:
            attempts = self.run.attempts[span.task]
            candidates = attempts[: attempts.index(at)][-1:] or self.run.parents_of(span.task)
        if span.role == "start" and span.reducer:
            candidates += self._arrival(span.reducer, since_s, until_s)
            if not candidates and since_s >= 0:
                return self._writer(span.reducer, until_s)
        elif span.role == "finish" and since_s >= 0:
            early = self.run.starts.get(span.task)
            if early is not None and self._end_s(early) > since_s:
                return early
        cause = self.latest(candidates)
        if cause is not None and self.spans[cause].role == "release":
            return self.latest(self.run.parents_of(self.spans[cause].task))
        return cause

    def _arrival(self, reducer: TaskId, since_s: float, until_s: float) -> list[int]:
        """The last release in the interval. The finish's last parent releases all that is left."""
        if reducer not in self.arrivals:
            parents = sorted(self.run.parents_of(reducer), key=self._end_s)
            # Where the engine needs no jobs for it, each producer's end is a release.
            releases = self.run.releases.get(reducer, parents[:-1])
            self.arrivals[reducer] = sorted((*parents[-1:], *releases), key=self._end_s)
        arrivals = self.arrivals[reducer]
        count = bisect_right(arrivals, until_s, key=self._end_s)
        return [at for at in arrivals[max(0, count - 1) : count] if self._end_s(at) >= since_s]

    def _writer(self, reducer: TaskId, time_s: float) -> int | None:
        """Of the producers and their early runs that are under way, the first to end."""
        parents = self.run.parents_of(reducer)
        early = (self.run.starts.get(self.spans[at].task, at) for at in parents)
        live = (
            at for at in (*early, *parents) if self.spans[at].start_s < time_s < self._end_s(at)
        )
        return min(live, key=self._end_s, default=None)

    def _end_s(self, at: int) -> float:
        return self.spans[at].end_s
