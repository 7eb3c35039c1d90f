"""Find the runs behind the paths that a user gives, and name them without giving the paths away."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from wfxform.engines.pegasus.submit_directory import find_dag
from wfxform.formats.records import launched_by, read_record
from wfxform.formats.trace import TRACE_FILE
from wfxform.model.errors import BadInput
from wfxform.model.record import Record
from wfxform.model.trace import Trace
from wfxform.model.wording import duration
from wfxform.report.perfetto import OPENING
from wfxform.report.runs import Run

LONGEST_S = 1e9
_ROUNDING_S = 1e-5
_TRACE_NAMES = (TRACE_FILE, f"{TRACE_FILE}.gz")


def find_records(sources: Iterable[Path]) -> list[Path]:
    """A directory stands for its run, else for the traces and run directories directly in it."""
    found: dict[Path, Path] = {}
    for source in sources:
        for path in _within(source) if source.is_dir() else [source]:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def read_runs(paths: Sequence[Path], dag: Path | None = None) -> list[Run]:
    return [
        _run(label, read_record(path, dag=dag), path)
        for label, path in zip(_labels(paths), paths, strict=True)
    ]


def _within(directory: Path) -> list[Path]:
    if own := _trace_in(directory):
        return own
    if dag := find_dag(directory):
        return [dag]
    if launched_by(directory):
        return [directory]
    entries = sorted(directory.iterdir())
    found = [*filter(_is_trace, entries), *(trace for e in entries for trace in _trace_in(e))]
    found += filter(launched_by, entries)
    if not found:
        raise BadInput(
            "holds no trace. Give the --dir of `wfxform run`, the --trace of "
            "`wfxform simulate dag`, a launch directory, or a record's file.",
            directory,
        )
    return found


def _trace_in(directory: Path) -> list[Path]:
    return [directory / name for name in _TRACE_NAMES if os.path.isfile(directory / name)][:1]


def _is_trace(path: Path) -> bool:
    name = path.name.lower()
    if name.startswith(".") or not name.endswith((".json", ".json.gz")) or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(OPENING)) != OPENING  # An earlier report's export.


def _labels(paths: Sequence[Path]) -> list[str]:
    """The file's stem or its directory's name; where two agree, the directory above as well."""
    places = [Path(os.path.abspath(path)) for path in paths]
    places = [p.parent if p.name in _TRACE_NAMES else p for p in places]
    places = [place if place.is_dir() else place.with_name(_stem(place)) for place in places]
    names = Counter(place.name for place in places)
    labels = [p.name if names[p.name] == 1 else f"{p.parent.name}/{p.name}" for p in places]
    counts = Counter(labels)
    return [
        os.fsencode(label or "run").decode(errors="replace") + f" ({number})" * (counts[label] > 1)
        for number, label in enumerate(labels, 1)
    ]


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem.removesuffix(".trace") or "run"


def _run(label: str, record: Record, path: Path) -> Run:
    trace = record.trace
    if trace is None or not trace.spans:
        raise BadInput(
            "does not say when its tasks started. Make a trace of it with "
            "`wfxform simulate dag FILE --trace DIR`, and report on DIR.",
            path,
        )
    _check_times(trace, path)
    if record.kind == "run":  # Its notes are about the workflow that was derived from the trace.
        return Run(label, trace, is_cut_short=_left_tasks(trace))
    notes = [*(f"Skipped, {why}: {n:,}." for why, n in record.skipped.items()), *record.notes]
    if record.makespan_s and abs(record.makespan_s - trace.makespan_s) > 0.01 * record.makespan_s:
        notes.append(
            f"The record states a makespan of {duration(record.makespan_s)}; "
            f"its tasks span {duration(trace.makespan_s)}."
        )
    used = {
        id_: task.consumption for id_, task in record.workflow.tasks.items() if task.consumption
    }
    return Run(
        label, trace, record.has_edges, tuple(notes), record.is_cut_short, used, record.engine_jobs
    )


def _left_tasks(trace: Trace) -> bool:
    """An added job may never be needed, but it has no children either."""
    missing = trace.parents.keys() - {span.task for span in trace.spans}
    awaited = (parent for parents in trace.parents.values() for parent in parents)
    return not missing.isdisjoint(awaited) or (bool(missing) and not trace.early_runs)


def _check_times(trace: Trace, path: Path) -> None:
    for span in trace.spans:
        waits = (time for wait in span.blocked for time in wait)
        times = (0, span.start_s, *waits, span.end_s, LONGEST_S)
        if not all(earlier <= later + _ROUNDING_S for earlier, later in pairwise(times)):
            raise BadInput(
                f"task {span.task!r} has times that run backwards, or lie outside 0 to "
                f"{LONGEST_S:g} s. Times count seconds from the start of the run.",
                path,
            )
