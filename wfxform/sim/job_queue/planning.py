"""Backfill in which every job has a reservation, in two kinds.

Conservative backfill (Mu'alem and Feitelson, 2001) keeps its word: when a job ends early, each
reservation in turn moves up if it can, and never back. Slurm forgets its plan after every pass,
so a job that has gained priority takes the place of others. On nodes it has rules of its own:
see `node_map`.
"""

from collections.abc import Generator, Sequence
from math import inf
from typing import Any

from wfxform.model.batch import Request, StartedJob
from wfxform.sim.job_queue.node_map import start_by_passes
from wfxform.sim.job_queue.nodes import NodeView
from wfxform.sim.job_queue.observation import REJECTION_S, Answer, QueueView
from wfxform.sim.job_queue.state import QueueState
from wfxform.sim.job_queue.timeline import NodeTimeline, PoolTimeline, Timeline

DEPTH = 100
"""The most jobs that hold reservations. A pass costs the square of it."""

_Plan = dict[int, tuple[float, Any, Request]]
"""By id: the start, what the job takes then, and the job."""


def planning(state: QueueState, keeps: bool) -> Generator[QueueView, Answer, list[StartedJob]]:
    view = state.view
    view.asks, widths = "order", view.waiting.widths
    plan: _Plan = {}
    ended = 0
    state.expect()
    while state.left:
        state.advance()
        if not widths or widths[0] > view.free:
            continue
        answer = yield view
        order = answer if isinstance(answer, Sequence) else ()
        if overdue := list(state.overdue()):
            order = list(dict.fromkeys([*overdue, *order]))
        gaps, ended = len(view.ended) > ended, len(view.ended)
        waiting_s, passed, withheld = [], False, len(order) < len(view.queue)
        if keeps:
            plan = _compressed(view, plan, order, gaps)
        elif isinstance(view, NodeView):
            start_by_passes(state, view, order[:DEPTH])
        else:
            plan = _afresh(view, order)
        for start_s, need, job in list(plan.values()):
            if start_s > view.now_s:
                state.promised_s.setdefault(job.id, start_s)
                waiting_s.append(start_s)
                passed = True
                continue
            if isinstance(view, NodeView):
                view.pinned = need
            state.start(job, backfilled=passed)
            del plan[job.id]
        next_s = min(waiting_s) if keeps and waiting_s else inf
        if withheld and next_s > view.now_s + REJECTION_S:
            state.reject()
        elif next_s < inf:
            state.wake(next_s)
    return state.runs


def _timeline(view: QueueView) -> Timeline[Any]:
    return NodeTimeline(view) if isinstance(view, NodeView) else PoolTimeline(view)


def _booked(timeline: Timeline[Any], job: Request) -> tuple[float, Any, Request]:
    start_s, need = timeline.earliest(job)
    timeline.book(job, start_s, need)
    return start_s, need, job


def _afresh(view: QueueView, order: Sequence[Request]) -> _Plan:
    """A reservation matters only if a job behind it might start now."""
    jobs, timeline = list(order[:DEPTH]), _timeline(view)
    while jobs and not view.fits(jobs[-1]):
        jobs.pop()
    return {job.id: _booked(timeline, job) for job in jobs}


def _compressed(view: QueueView, old: _Plan, order: Sequence[Request], gaps: bool) -> _Plan:
    """Only with `gaps`, which jobs leave when they end, is it worth a try to move any up."""
    kept = {job.id: old[job.id] for job in order if job.id in old}
    timeline = _timeline(view)
    late = any(start_s < view.now_s for start_s, _, _ in kept.values())
    for start_s, need, job in () if late else kept.values():
        timeline.book(job, start_s, need)
    if late or timeline.overbooked():  # A job has outlasted its estimate.
        timeline = _timeline(view)
        in_turn = sorted(kept.values(), key=lambda booking: booking[0])
        moved = {job.id: _booked(timeline, job) for _, _, job in in_turn}
    else:
        moved = dict(kept)
        for start_s, need, job in kept.values() if gaps else ():
            timeline.book(job, start_s, -need)
            moved[job.id] = _booked(timeline, job)
    plan, room = {}, DEPTH - len(moved)
    for job in order:
        if job.id in moved:
            plan[job.id] = moved[job.id]
        elif (room := room - 1) >= 0:
            plan[job.id] = _booked(timeline, job)
    return plan
