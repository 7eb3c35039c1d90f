"""When each reducer's inputs were ready, and how much of its work was done by then."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from wfxform.model.resources import Consumption
from wfxform.model.trace import EarlyRun
from wfxform.model.workflow import TaskId
from wfxform.report.runs import Run

Outcome = Literal["adopted", "not adopted", "not recorded", "not split"]


class ReducerTimeline(Struct, frozen=True):
    task: TaskId
    name: str
    outcome: Outcome
    reason: str
    gate: str | None
    span: int | None
    """Its last attempt, if it ran."""
    early_span: int | None
    ready_s: list[float]
    """When each of its producers ended, in order."""
    released_s: list[float]
    early_share: float | None
    """The share of the work that counted and was done before the last producer ended."""
    tail_s: float | None
    """From the end of the last producer to its own."""
    original_tail_s: float | None
    cpu_s: float | None
    peak_memory_bytes: float | None


class Refusal(Struct, frozen=True):
    reason: str
    reducers: list[TaskId]


def reducers(run: Run, original: Run | None = None) -> list[ReducerTimeline]:
    """Every split reducer, and of each other type with several parents the longest task."""
    spans = run.trace.spans
    split = {early.reducer: early for early in run.trace.early_runs}
    for span in spans:
        if span.reducer and span.reducer not in split and span.reducer not in run.attempts:
            split[span.reducer] = EarlyRun(
                span.reducer, False, reason="the task itself never ended"
            )
    joins = [s for s in spans if s.role == "plain" and len(run.trace.parents.get(s.task, ())) > 1]
    longest = {span.name: span.task for span in sorted(joins, key=lambda span: span.busy_s)}
    finishes = (span.task for span in spans if span.role == "finish")
    tasks = dict.fromkeys((*split, *finishes, *longest.values()))
    found = [_reducer(run, task, split.get(task), original) for task in tasks]
    return sorted(found, key=lambda one: (one.outcome == "not split", -len(one.ready_s), one.task))


def refusals(found: Iterable[ReducerTimeline]) -> list[Refusal]:
    """Why early runs were not adopted, commonest first."""
    by_reason: dict[str, list[TaskId]] = {}
    for reducer in found:
        if reducer.outcome == "not adopted":
            by_reason.setdefault(reducer.reason, []).append(reducer.task)
    return [Refusal(*item) for item in sorted(by_reason.items(), key=lambda item: -len(item[1]))]


def adopted_types(found: Iterable[ReducerTimeline]) -> Counter[str]:
    return Counter(reducer.name for reducer in found if reducer.outcome == "adopted")


def _reducer(
    run: Run, task: TaskId, early: EarlyRun | None, original: Run | None
) -> ReducerTimeline:
    spans = run.trace.spans
    own = run.attempts[task][-1] if task in run.attempts else None
    start = run.starts.get(task)
    ready_s = sorted(spans[at].end_s for at in run.parents_of(task))
    adopted = early is not None and early.adopted
    outcome: Outcome = "not split"
    if early:
        outcome = "adopted" if adopted else "not adopted"
    elif own is not None and spans[own].role == "finish":
        outcome = "not recorded"
    early_share = None
    if own is not None and ready_s and outcome != "not recorded":
        early_share = 0.0
        if adopted and start is not None and (work_s := spans[start].busy_s) > 0:
            before = (min(until, ready_s[-1]) - since for since, until in spans[start].working())
            early_share = min(1.0, sum(max(0.0, part) for part in before) / work_s)
    known = own if own is not None else start
    used = run.consumption.get(task, Consumption())
    return ReducerTimeline(
        task,
        task if known is None else run.type_of(spans[known]),
        outcome,
        "" if adopted or not early else early.reason or "no reason was recorded",
        early.gate if early else None,
        own,
        start,
        ready_s,
        sorted(spans[at].end_s for at in run.releases.get(task, ())),
        early_share,
        _tail_s(run, task),
        _tail_s(original, task) if original else None,
        used.cpu_s,
        used.peak_memory_bytes,
    )


def _tail_s(run: Run, task: TaskId) -> float | None:
    spans, parents = run.trace.spans, run.parents_of(task)
    if task not in run.attempts or not parents:
        return None
    return max(0.0, spans[run.attempts[task][-1]].end_s - max(spans[at].end_s for at in parents))
