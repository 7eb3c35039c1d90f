"""Put a run's early runs into its record. Nextflow's own files show only the adopting task."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.nextflow.last_run import LastRun
from wfxform.engines.nextflow.outcomes import read_outcomes, read_prediction
from wfxform.engines.nextflow.trace_table import TraceRow
from wfxform.model.errors import BadInput
from wfxform.model.record import Record
from wfxform.model.resources import Consumption
from wfxform.model.trace import EarlyRun, Span
from wfxform.model.workflow import TaskId
from wfxform_wrapper.engines.nextflow.task_files import in_task_directory
from wfxform_wrapper.protocol.usage import EarlyUsage

RUNS = Path(".nextflow", "wfxform", "runs")


class _StoredUsage(Struct):
    began_s: float
    ended_s: float
    cpu_s: float
    peak_memory_bytes: int
    blocked: tuple[tuple[float, float], ...]


class Adoption(Struct, frozen=True):
    """How one reducer's task fared."""

    adopted: bool
    reason: str
    usage: EarlyUsage | None


def read_adoptions(launch: Path, run: LastRun) -> dict[str | None, Adoption]:
    """By a task's short hash. A cached task is looked up in the runs before."""
    own = launch / RUNS / f"{run.name}.json"
    cached = {row.short_hash for row in run.rows if row.status == "CACHED"}
    earlier = sorted((launch / RUNS).glob("*.json"), key=lambda path: path.stat().st_mtime)
    found: dict[str | None, Adoption] = {}
    for path in earlier if cached else ():
        found |= {key: adoption for key, adoption in _read(path).items() if key in cached}
    return found | _read(own)


def _read(path: Path) -> dict[str | None, Adoption]:
    found: dict[str | None, Adoption] = {}
    try:
        for outcome in read_outcomes(path):
            stored = msgspec.convert(outcome.usage, _StoredUsage | None)
            usage = EarlyUsage(*msgspec.structs.astuple(stored)) if stored else None
            short_hash = "/".join(Path(outcome.directory).parts[-2:])[:9]
            found[short_hash] = Adoption(outcome.adopted, outcome.reason, usage)
    except (OSError, msgspec.DecodeError) as error:
        problem = f"cannot be read ({error}). Remove it to read the run without its early runs."
        raise BadInput(problem, path) from None
    return found


def with_usage(row: TraceRow, adoption: Adoption | None) -> TraceRow:
    """An adopted task has the runtime, CPU time and memory of its early run."""
    if not adoption or not (usage := adoption.usage):
        return row
    peak = usage.peak_memory_bytes
    used = replace(row.consumption or Consumption(), cpu_s=usage.cpu_s, peak_memory_bytes=peak)
    start_s = row.start_s or row.submit_s
    runtime_s = round(usage.busy_s, 3)
    return replace(row, start_s=start_s, runtime_s=runtime_s, memory_bytes=peak, consumption=used)


def with_early_runs(
    record: Record, done: Mapping[TaskId, TraceRow], adoptions: Mapping[str | None, Adoption]
) -> Record:
    if not (record.trace and record.started_at):
        return record
    origin_s = datetime.fromisoformat(record.started_at).timestamp()
    spans, early_runs = [], []
    for span in record.trace.spans:
        if adoption := adoptions.get(done[span.task].short_hash):
            gate = "ptrace" if adoption.adopted else None
            early_runs.append(EarlyRun(span.task, adoption.adopted, gate, adoption.reason))
            span = replace(span, role="finish", reducer=span.task)
        if adoption and adoption.usage:
            early = _early_span(span, adoption.usage, origin_s)
            waited = ((span.start_s, early.end_s),) if early.end_s > span.start_s else ()
            spans += [early, replace(span, blocked=waited)]
        else:
            spans.append(span)
    spans.sort(key=lambda span: span.start_s)
    return replace(
        record, trace=replace(record.trace, spans=tuple(spans), early_runs=tuple(early_runs))
    )


def with_prediction(record: Record, launch: Path, run: LastRun) -> Record:
    """An overlay serves any samples, but its prediction holds only for those of one run."""
    stored = read_prediction(launch / RUNS / f"{run.name}.json")
    if not (record.trace and stored and stored.work == work_digest(record)) or record.is_cut_short:
        return record
    return replace(record, trace=replace(record.trace, forecast=stored.forecast))


def work_digest(record: Record) -> str:
    """Of the local cores, the processes of the tasks that ran, and the sizes of outside inputs."""
    workflow, spans = record.workflow, record.trace.spans if record.trace else ()
    tasks = [workflow.tasks[span.task] for span in spans if span.role != "start"]
    sizes = sorted(
        use.size_bytes or 0
        for task in tasks
        for use in task.inputs
        if use.name not in workflow.producers and not in_task_directory(use.name)
    )
    facts = record.cores, sorted(task.name for task in tasks), sizes
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _early_span(finish: Span, usage: EarlyUsage, origin_s: float) -> Span:
    """Its node's clock may differ from Nextflow's, but it ended before the task did."""

    def clipped(time_s: float) -> float:
        return round(min(max(time_s - origin_s, 0.0), finish.end_s), 3)

    return replace(
        finish,
        task=f"{finish.task}.start",
        name=f"{finish.name}-start",
        role="start",
        start_s=clipped(usage.began_s),
        end_s=clipped(usage.ended_s),
        blocked=tuple((clipped(since), clipped(until)) for since, until in usage.blocked),
    )
