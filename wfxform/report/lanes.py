"""Lay a run's spans out in rows of lanes, so that nothing in a lane overlaps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush

from msgspec import Struct

from wfxform.model.workflow import TaskId
from wfxform.report.runs import Run, is_added

MOST_ROWS = 40


class Bar(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    span: int
    lane: int
    part: tuple[float, float] | None = None
    """Set when the bar shows only this stretch of the span."""


class LaneRow(Struct, frozen=True):
    label: str
    tasks: int
    lanes: int
    bars: list[Bar]


def pack(intervals: Sequence[tuple[float, float]]) -> list[int]:
    """Each interval's lane: the lowest that is free when it begins."""
    lanes = [0] * len(intervals)
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    for at in sorted(range(len(intervals)), key=intervals.__getitem__):
        since, until = intervals[at]
        while busy and busy[0][0] <= since:
            heappush(free, heappop(busy)[1])
        lanes[at] = heappop(free) if free else len(busy)
        heappush(busy, (until, lanes[at]))
    return lanes


def type_rows(runs: Iterable[Run]) -> dict[str, str]:
    """Each type's row, the same in all runs, in the order in which an original begins them."""
    work_s: dict[str, float] = {}
    for run in sorted(runs, key=lambda run: run.is_split):
        for span in sorted(run.trace.spans, key=lambda span: (is_added(span), span.start_s)):
            name = run.type_of(span)
            work_s[name] = work_s.get(name, 0.0) + span.busy_s
    if len(work_s) <= MOST_ROWS:
        return {name: name for name in work_s}
    largest = set(sorted(work_s, key=work_s.__getitem__)[1 - MOST_ROWS :])
    others = f"{len(work_s) - len(largest):,} other types"
    rows = {name: name for name in work_s if name in largest}
    return rows | {name: others for name in work_s if name not in largest}


def by_type(run: Run, row_of: Mapping[str, str]) -> list[LaneRow]:
    """A reducer's early run, releases and finish share a lane, as do a task's attempts."""
    spans = run.trace.spans
    groups: dict[str, dict[TaskId, list[int]]] = {label: {} for label in row_of.values()}
    for at, span in enumerate(spans):
        groups[row_of[run.type_of(span)]].setdefault(span.reducer or span.task, []).append(at)
    rows = []
    for label, tasks in groups.items():
        lanes = pack(
            [
                (min(spans[at].start_s for at in group), max(spans[at].end_s for at in group))
                for group in tasks.values()
            ]
        )
        bars = [
            Bar(at, lane) for ats, lane in zip(tasks.values(), lanes, strict=True) for at in ats
        ]
        if bars:
            rows.append(LaneRow(label, len(tasks), max(lanes) + 1, bars))
    return rows


def by_machine(run: Run) -> list[LaneRow]:
    """Only the time in which a span held a slot: where slots are lent, its waits are left out."""
    held: dict[str, list[tuple[int, tuple[float, float], bool]]] = {}
    for at, span in enumerate(run.trace.spans):
        if not run.trace.lends_slots or span.role == "plain":
            held.setdefault(span.machine, []).append((at, (span.start_s, span.end_s), False))
        elif span.role != "release":
            hosts = (span.machine, *span.resumed_on)
            for number, part in enumerate(span.working()):
                if part[0] < part[1] or not span.blocked:
                    host = hosts[min(number, len(hosts) - 1)]
                    held.setdefault(host, []).append((at, part, True))
    machines = sorted({*run.trace.machines, *held}, key=_naturally)
    size = -(-len(machines) // (MOST_ROWS if len(machines) <= MOST_ROWS else 10)) or 1
    rows = []
    for first in range(0, len(machines), size):
        group, bars, count = machines[first : first + size], [], 0
        for machine in group:
            pieces = held.get(machine, [])
            lanes = pack([part for _, part, _ in pieces])
            bars += [
                Bar(at, count + lane, part if is_part else None)
                for (at, part, is_part), lane in zip(pieces, lanes, strict=True)
            ]
            count += max(lanes, default=0) + 1
        tasks = {
            run.trace.spans[bar.span].reducer or run.trace.spans[bar.span].task for bar in bars
        }
        label = group[0] if len(group) == 1 else f"{group[0]} – {group[-1]}"
        rows.append(LaneRow(label, len(tasks), count, bars))
    return rows


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits.group().zfill(20), name)
