"""What the page's script draws from. Names are stored once, and spans as short arrays."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.profile import Profile
from wfxform.model.trace import Span
from wfxform.model.wording import visible
from wfxform.report.critical_path import Step
from wfxform.report.lanes import LaneRow, by_machine, by_type, type_rows
from wfxform.report.reducers import ReducerTimeline
from wfxform.report.runs import Run

KINDS = ("plain", "early", "discarded", "release", "finish", "failed")


class _Span(Struct, array_like=True, omit_defaults=True, gc=False):
    """`task`, `name` and `machine` are positions in `names`, and `kind` in `kinds`."""

    task: int
    name: int
    machine: int
    start_s: float
    end_s: float
    kind: int = 0
    blocked: tuple[tuple[float, float], ...] | None = None
    status: int = 0
    attempt: int = 1


class _Run(Struct):
    label: str
    makespan_s: float
    spans: list[_Span]
    rows: Mapping[str, list[LaneRow]]
    path: Sequence[Step]
    reducers: list[ReducerTimeline]


class _Profile(Struct):
    name: str
    verdict: str
    runtime_s: float
    reads: list[tuple[str, float, float]]


def page_data(
    runs: Sequence[Run],
    paths: Sequence[Sequence[Step]],
    reducers: Sequence[Sequence[ReducerTimeline]],
    profiles: Iterable[Profile],
    fields: Mapping[str, object],
) -> str:
    """JSON that can stand inside a script element, whatever the names hold."""
    names: dict[str, int] = {}
    row_of = type_rows(runs)
    drawn = [
        _Run(
            visible(run.label),
            run.makespan_s,
            [_span(span, run, names) for span in run.trace.spans],
            {"type": _rows(by_type(run, row_of)), "machine": _rows(by_machine(run))},
            path,
            [
                replace(r, task=visible(r.task), name=visible(r.name), reason=visible(r.reason))
                for r in found
            ],
        )
        for run, path, found in zip(runs, paths, reducers, strict=True)
    ]
    types = {reducer.name for found in reducers for reducer in found}
    # A trace does not record flags. Of one type's profiles, that with most inputs is the reducer.
    chosen = {p.name: p for p in sorted(profiles, key=lambda p: len(p.reads)) if p.name in types}
    data = {
        **fields,
        "kinds": KINDS,
        "names": list(map(visible, names)),
        "runs": drawn,
        "profiles": list(map(_profile, chosen.values())),
    }
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def _span(span: Span, run: Run, names: dict[str, int]) -> _Span:
    kind: str = span.role
    if span.role == "start":
        kind = "early" if span.reducer in run.adopted else "discarded"
    elif span.role != "release" and span.status:
        kind = "failed"
    elif span.role == "finish" and span.task not in run.adopted:
        kind = "plain"
    task, name, machine = (
        names.setdefault(text, len(names)) for text in (span.task, run.type_of(span), span.machine)
    )
    times = round(span.start_s, 6), round(span.end_s, 6)
    waits = span.blocked or None
    return _Span(task, name, machine, *times, KINDS.index(kind), waits, span.status, span.attempt)


def _rows(rows: Iterable[LaneRow]) -> list[LaneRow]:
    return [replace(row, label=visible(row.label)) for row in rows]


def _profile(profile: Profile) -> _Profile:
    reads = sorted(profile.reads, key=lambda read: read.first_touch_s)
    return _Profile(
        visible(profile.name),
        visible(f"{'Eligible' if profile.eligible else 'Not eligible'}: {profile.reason}"),
        profile.usage.runtime_s,
        [(visible(read.file), read.first_touch_s, read.last_use_s) for read in reads],
    )
