"""A Nextflow trace as a record, with edges if its DAG can be found."""

import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from datetime import UTC, datetime
from difflib import SequenceMatcher
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.nextflow.dag import Flow, ProcessGraph, read_dag
from wfxform.engines.nextflow.edges import Timed, derive_edges
from wfxform.engines.nextflow.trace_table import DONE, TraceRow, read_rows
from wfxform.formats.assembly import Assembly, recorded_trace
from wfxform.formats.source import Source, load_source
from wfxform.model.errors import BadInput
from wfxform.model.record import Record, RecordedMachine
from wfxform.model.trace import Span
from wfxform.model.workflow import Task, TaskId, Workflow

MAX_DERIVED_EDGES = 10_000_000
_DAGS_TRIED = 20


def read_nextflow(source: Source, dag: Path | None = None) -> Record:
    assembly = Assembly(source.path)
    rows = list(read_rows(source, assembly.skipped))
    done = add_tasks(rows, assembly)
    if not done:
        reasons = "".join(f"; {reason}: {count}" for reason, count in assembly.skipped.items())
        raise BadInput(f"this trace has no completed task{reasons}.", source.path)
    if not (has_edges := add_derived_edges(done, dag, source.path, assembly)):
        assembly.notes.append("The edges are missing: a trace has none. Pass --dag to add them.")
    name = _name({row.process for row in done.values()}) or source.stem
    record = record_of_rows("nextflow", name, rows, done, assembly)
    remedy = "Pass --dag with the file that `nextflow run -preview -with-dag dag.dot` writes."
    return replace(record, has_edges=has_edges, edges_remedy=remedy)


def record_of_rows(
    kind: str,
    name: str,
    rows: Sequence[TraceRow],
    done: Mapping[TaskId, TraceRow],
    assembly: Assembly,
) -> Record:
    workflow = assembly.workflow(name)
    # A cached row repeats the times of the run that first made it; a failed one took real time.
    fresh = [row for row in rows if row.status != "CACHED"]
    origin_s = min(filter(None, map(_begin_s, fresh)), default=None)
    last_s = max(filter(None, (row.end_s for row in fresh)), default=None)
    makespan_s = round(last_s - origin_s, 3) if origin_s and last_s else None
    spans = _spans(workflow, done, origin_s) if origin_s else []
    machines = sorted({row.machine for row in fresh if row.machine})
    if cached := len(rows) - len(fresh):
        assembly.notes.append(f"Cached tasks ({cached}) are not part of the makespan or timeline.")
    return Record(
        transformed_as="pipeline" if kind == "nextflow-run" else None,
        kind=kind,
        engine="nextflow",
        early_slot="deferred" if len(machines) > 1 else None,
        workflow=workflow,
        makespan_s=assembly.amount(makespan_s, "makespan"),
        started_at=datetime.fromtimestamp(origin_s, UTC).isoformat() if origin_s else None,
        machines=tuple(map(RecordedMachine, machines)),
        trace=replace(recorded_trace(workflow, spans), engine="nextflow") if spans else None,
        skipped=dict(assembly.skipped),
        notes=tuple(assembly.notes),
    )


def add_tasks(
    rows: Sequence[TraceRow], assembly: Assembly, by_hash: bool = False
) -> dict[TaskId, TraceRow]:
    """An id ends in the task's number, or in the beginning of its hash."""
    done: dict[TaskId, TraceRow] = {}
    queued_too = 0
    for position, row in enumerate(rows, 1):
        if row.status not in DONE:
            assembly.skipped[f"{row.status.lower()} row"] += 1
            continue
        own = (row.short_hash or "").replace("/", "") if by_hash else row.task_id
        task_id = f"{row.process.rpartition(':')[2]}_{own or position}"
        if task_id in done:
            raise BadInput(
                f"task_id {row.task_id} is also on line {done[task_id].line}. "
                "Give the trace of one run, with each row once.",
                assembly.path,
                row.line,
            )
        runtime_s = row.runtime_s
        if runtime_s is None and row.start_s and row.end_s:
            runtime_s = round(row.end_s - row.start_s, 3)
        elif runtime_s is None and row.duration_s is not None:
            runtime_s, queued_too = row.duration_s, queued_too + 1
        if (row.duration_s or 0) < 0 <= (runtime_s or 0):
            assembly.skipped["negative duration"] += 1
        done[task_id] = row
        assembly.add(
            Task(
                task_id,
                sys.intern(row.process),
                cores=assembly.whole(row.cpus, "core count") or 1,
                memory_bytes=assembly.whole(row.memory_bytes, "memory"),
                runtime_s=assembly.amount(runtime_s, "runtime"),
                line=row.line,
                consumption=row.consumption,
            )
        )
    if queued_too:
        assembly.notes.append(
            f"Tasks without a realtime ({queued_too}) have their duration, queueing included."
        )
    return done


def _name(processes: Collection[str]) -> str | None:
    """The outermost workflow, if all processes name the same."""
    outermost = {process.partition(":")[0] if ":" in process else None for process in processes}
    return outermost.pop() if len(outermost) == 1 else None


def _begin_s(row: TraceRow) -> float | None:
    return row.submit_s or row.start_s


def _running_s(row: TraceRow) -> float:
    """A worker's clock may be behind, but no task starts before it is submitted."""
    return max(row.submit_s or 0.0, row.start_s or 0.0)


def add_derived_edges(
    done: Mapping[TaskId, TraceRow],
    dag: Path | None,
    trace: Path,
    assembly: Assembly,
    linked: Set[tuple[str, str]] = frozenset(),
) -> bool:
    """False if there is no DAG, given or beside `trace`. `linked` processes have their edges."""
    timed = _timed(done)
    if dag:
        graph = read_dag(load_source(dag))
    elif found := _dag_beside(trace, timed, assembly.notes):
        dag, graph = found
    else:
        return False
    drawn_as = _match(timed, graph)
    if not drawn_as:
        raise BadInput(f"draws no process of {assembly.path}. Give that run's DAG.", dag)
    if unknown := sorted(timed.keys() - drawn_as.keys()):
        assembly.skipped["edges of a process that the DAG lacks"] += len(unknown)
        assembly.notes.append(f"Not in the DAG, so without edges: {', '.join(unknown[:5])}.")
    traced_as = {drawn: process for process, drawn in drawn_as.items()}
    upstream: dict[str, list[tuple[str, Flow]]] = {
        process: [
            (traced_as[p], flow)
            for p, flow in graph.upstream[drawn]
            if p in traced_as and (process, traced_as[p]) not in linked
        ]
        for process, drawn in drawn_as.items()
    }
    links: dict[TaskId, list[Sequence[Timed]]] = {}
    count = 0
    for child, parents in derive_edges(timed, upstream, assembly.skipped):
        links.setdefault(child.id, []).append(parents)
        if (count := count + len(parents)) > MAX_DERIVED_EDGES:
            raise BadInput(f"implies more than the limit of {MAX_DERIVED_EDGES:,} edges.", dag)
    for task_id, groups in links.items():
        assembly.link(task_id, list({parent.id: None for group in groups for parent in group}))
    which = "Edges that no staged file shows" if linked else "Edges"
    assembly.notes.append(
        f"{which} are derived, not recorded: from the processes in {dag.name}, by tag and by time."
    )
    return True


def _timed(done: Mapping[TaskId, TraceRow]) -> dict[str, list[Timed]]:
    """Nextflow numbers a task when its inputs exist, so without times the number will do."""
    has_times = all(_begin_s(row) for row in done.values())
    timed: dict[str, list[Timed]] = {}
    for task_id, row in done.items():
        number = row.task_id or ""
        serial = int(number) if number.isdecimal() and len(number) < 19 else 0
        serial = serial << 32 | row.line
        times = [0.0] * 3
        if has_times:
            earliest_end_s = round((row.end_s or 0.0) - row.end_rounding_s, 3)
            times = [_begin_s(row) or 0.0, _running_s(row), max(_running_s(row), earliest_end_s)]
        task = Timed(task_id, row.tag, *((time_s, serial) for time_s in times))
        timed.setdefault(row.process, []).append(task)
    return timed


def _match(processes: Collection[str], graph: ProcessGraph) -> dict[str, str]:
    """Each process's name in the DAG: the same, or the only one that ends alike."""

    def last(name: str) -> str:
        return name.rpartition(":")[2].lower()

    drawn = {last(name): name for name in graph.upstream}
    in_graph, in_trace = Counter(map(last, graph.upstream)), Counter(map(last, processes))
    return {
        process: process if process in graph.upstream else drawn[last(process)]
        for process in processes
        if process in graph.upstream or in_graph[last(process)] == in_trace[last(process)] == 1
    }


def _dag_beside(
    trace: Path, processes: Collection[str], notes: list[str]
) -> tuple[Path, ProcessGraph] | None:
    """Of the DAGs that draw every process, the one named most like the trace."""

    def may_be_dag(path: Path) -> bool:
        name = path.name.lower().removesuffix(".gz")
        is_page = name.endswith(".html") and ("dag" in name or "flowchart" in name)
        return (is_page or name.endswith((".dot", ".gv", ".mmd"))) and path.is_file()

    def likeness(path: Path) -> float:
        return SequenceMatcher(None, path.name, trace.name).ratio()

    candidates = sorted(filter(may_be_dag, trace.parent.glob("*")))
    passed_over = []
    for path in sorted(candidates, key=likeness, reverse=True)[:_DAGS_TRIED]:
        try:
            graph = read_dag(load_source(path))
        except BadInput as error:
            passed_over.append(f"Not used: {error}")
            continue
        if missing := len(processes) - len(_match(processes, graph)):
            passed_over.append(f"Not used: {path.name} lacks {missing} of the trace's processes.")
        else:
            return path, graph
    notes += passed_over[:3]
    return None


def _spans(workflow: Workflow, done: Mapping[TaskId, TraceRow], origin_s: float) -> list[Span]:
    """Workers' clocks drift and durations are rounded, so times are clipped to what can be."""
    spans = []
    for task_id, row in done.items():
        task, begin_s = workflow.tasks[task_id], _running_s(row)
        if row.status == "CACHED" or not begin_s or not row.end_s:
            continue
        needed = (_running_s(done[child]) for child in workflow.children[task_id])
        end_s = max(begin_s, min([row.end_s, *filter(None, needed)]))
        start_s = min(max(begin_s, row.start_s or end_s - (task.runtime_s or 0)), end_s)
        times = round(start_s - origin_s, 3), round(end_s - origin_s, 3)
        spans.append(Span(task_id, task.name, *times, row.machine or "unknown", task.cores))
    return spans
