"""Runs in the Trace Event Format, which Perfetto and chrome://tracing open.

A run is a process, and each lane of a task type a thread. The format wants the slices of one
thread to nest, so lanes are packed after times are rounded to its microseconds.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, count, pairwise

import msgspec

from wfxform.report.critical_path import critical_path
from wfxform.report.lanes import pack
from wfxform.report.runs import Run

EXPORT_VERSION = 1
OPENING = b'{"traceEvents":'


class TraceEvent(msgspec.Struct, omit_defaults=True, gc=False):
    ph: str
    name: str
    pid: int
    tid: int
    ts: int
    cat: str | None = None
    dur: int | None = None
    args: Mapping[str, str | float | bool | None] | None = None
    id: int | None = None
    s: str | None = None
    """An instant's scope."""
    bp: str | None = None
    """`e` binds a flow's end to the slice around it, not to the next one."""


def render_perfetto(runs: Iterable[Run]) -> bytes:
    events: list[TraceEvent] = []
    ids = count(1)  # Perfetto takes equal ids for the same thread, even in different processes.
    for run in runs:
        pid = next(ids)
        events.append(TraceEvent("M", "process_name", pid, pid, 0, args={"name": run.label}))
        events.append(TraceEvent("M", "process_sort_index", pid, pid, 0, args={"sort_index": pid}))
        threads: dict[int, int] = {}
        for name, members in _lanes(run):
            tid = next(ids)
            events.append(TraceEvent("M", "thread_name", pid, tid, 0, args={"name": name}))
            events.append(
                TraceEvent("M", "thread_sort_index", pid, tid, 0, args={"sort_index": tid})
            )
            threads |= dict.fromkeys(members, tid)
        events += (*_slices(run, pid, threads, ids), *_counter(run, pid))
    events.sort(key=lambda event: (event.ph != "M", event.ts, -(event.dur or 0)))
    about = {"generator": "wfxform", "version": EXPORT_VERSION}
    document = {"traceEvents": events, "displayTimeUnit": "ms", "otherData": about}
    return msgspec.json.encode(document) + b"\n"


def _lanes(run: Run) -> Iterator[tuple[str, list[int]]]:
    spans = run.trace.spans
    groups: dict[str, list[int]] = {}
    for at in sorted(range(len(spans)), key=lambda at: spans[at].start_s):
        suffix = {"start": " early run", "release": " releases"}.get(spans[at].role, "")
        groups.setdefault(run.type_of(spans[at]) + suffix, []).append(at)
    for name, group in groups.items():
        times = ((_us(spans[at].start_s), _us(spans[at].end_s)) for at in group)
        lanes: dict[int, list[int]] = {}
        for at, lane in zip(group, pack([(a, max(b, a + 1)) for a, b in times]), strict=True):
            lanes.setdefault(lane, []).append(at)
        yield from ((name, lanes[lane]) for lane in sorted(lanes))


def _slices(
    run: Run, pid: int, threads: Mapping[int, int], ids: Iterator[int]
) -> Iterator[TraceEvent]:
    steps = [step for step in critical_path(run) if _us(step.end_s) - _us(step.start_s) > 1]
    critical = {step.span for step in steps}
    for at, span in enumerate(run.trace.spans):
        tid, since, until = threads[at], _us(span.start_s), _us(span.end_s)
        args: dict[str, str | float | bool | None] = {
            "type": span.name,
            "machine": span.machine,
            "cores": span.cores,
            "attempt": span.attempt,
            "status": span.status,
            "critical": at in critical,
        }
        if span.reducer:
            args |= {"reducer": span.reducer, "adopted": span.reducer in run.adopted}
        if until <= since:
            yield TraceEvent("i", span.task, pid, tid, since, span.role, args=args, s="t")
            continue
        yield TraceEvent("X", span.task, pid, tid, since, span.role, until - since, args)
        reached = since
        for wait in span.blocked:
            begins, ends = max(reached, _us(wait[0])), min(until, _us(wait[1]))
            if begins < ends:
                yield TraceEvent("X", "blocked", pid, tid, begins, "blocked", ends - begins)
                reached = ends
    for before, after in pairwise(steps):
        if before.span != after.span:
            flow, name = next(ids), "critical path"
            leaves, arrives = _us(before.end_s) - 1, _us(after.start_s) + 1
            yield TraceEvent("s", name, pid, threads[before.span], leaves, "critical", id=flow)
            yield TraceEvent(
                "f", name, pid, threads[after.span], arrives, "critical", id=flow, bp="e"
            )


def _counter(run: Run, pid: int) -> Iterator[TraceEvent]:
    changes: Counter[int] = Counter()
    for span in run.trace.spans:
        for since_s, until_s in span.working():
            changes[_us(since_s)] += span.cores
            changes[_us(until_s)] -= span.cores
    times = sorted(time for time, change in changes.items() if change)
    for time, cores in zip(times, accumulate(changes[time] for time in times), strict=True):
        yield TraceEvent("C", "at work", pid, pid, time, args={"cores": cores})


def _us(seconds: float) -> int:
    return round(seconds * 1e6)
