"""A Pegasus submit directory as a record. Its parts each tell one thing:

NAME.dag       the jobs, Pegasus's own among them, and the edges
jobstate.log   when each attempt ran, on the submit host's clock
JOB.sub        a job's type, cores, and id in the user's workflow
JOB.out.NNN    kickstart's record of an attempt: runtime, command, memory, output sizes
the workflow   the files that each job reads; Pegasus keeps a copy since 5.0
"""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from os.path import isfile
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.dagman.dag_file import DagNode, read_dagman
from wfxform.engines.dagman.job_states import JobStates, NodeAttempt, read_job_states
from wfxform.engines.pegasus.dax import read_dax
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.engines.pegasus.early_runs import with_early_runs
from wfxform.engines.pegasus.kickstart import Invocation, machines_of, read_invocations, tool_name
from wfxform.engines.pegasus.users_jobs import users_jobs
from wfxform.engines.pegasus.wrapper_transformations import NAMESPACE
from wfxform.formats.assembly import Assembly, recorded_trace
from wfxform.formats.source import Source, load_source
from wfxform.model.advice import Forecast
from wfxform.model.errors import BadInput
from wfxform.model.record import Record
from wfxform.model.trace import Span
from wfxform.model.workflow import FileUse, Task, TaskId

_SETTING = re.compile(r'^[ \t]*\+?([\w.]+)[ \t]*[=: ][ \t]*"?([^"\r\n]*)', re.MULTILINE)
_ADDED = "Pegasus added this job itself"
_BESIDE_THE_GRAPH = ("SERVICE", "PROVISIONER")
_MACRO = re.compile(r"\$\(([\w.]+)\)")
_COMPUTE_CLASS = "1"
_SUBWORKFLOW_CLASSES = ("10", "11")


def find_dag(directory: Path) -> Path | None:
    """The .dag that the planner's notes name, or the only one."""
    named = _present(directory / _planner_notes(directory).get("dag", ""))
    found = [*directory.glob("*.dag"), *directory.glob("*.dag.gz")]
    if not named and len(found) > 1:
        raise BadInput(f"holds {len(found)} .dag files. Give the one to read.", directory)
    return named or next(iter(found), None)


def read_submit_directory(dag_source: Source) -> Record:
    directory = dag_source.path.parent
    assembly = Assembly(dag_source.path)
    dag = read_dagman(dag_source)
    for node in dag.nodes:
        if node.keyword in _BESIDE_THE_GRAPH:
            assembly.skipped[f"{node.keyword} node"] += 1
    dag.nodes = [node for node in dag.nodes if node.keyword not in _BESIDE_THE_GRAPH]
    if dag.not_applied:
        assembly.notes.append(f"Statements not applied: {', '.join(sorted(dag.not_applied))}.")
    if not dag.nodes:
        raise BadInput("this DAG has no JOB lines.", dag_source.path)
    planner_notes = _planner_notes(directory)
    log = _present(directory / dag.job_state_log)
    states = read_job_states(load_source(log), assembly.skipped) if log else JobStates()
    declared, forecast = _declared_tasks(directory, planner_notes, assembly)
    ran = {node.name: _last_invocations(node, assembly) for node in dag.nodes}
    everything = [invocation for own in ran.values() for invocation in own]
    sizes = {
        use.name: use.size_bytes
        for invocation in everything
        for use in (*invocation.task.inputs, *invocation.task.outputs)
    }
    jobs: dict[TaskId, Task] = {}
    covered: set[TaskId] = set()
    for node in dag.nodes:
        settings = _submit_settings(node)
        if settings.get("queue", "") not in ("", "1"):
            assembly.skipped["further jobs of a node that queues several"] += 1
        attempts = states.attempts.get(node.name, [])
        ids = [one.task.id for one in ran[node.name]] or [settings.get("pegasus_wf_dax_job_id", "")]
        originals = [declared[task_id] for task_id in ids if task_id in declared]
        task = _task(node, settings, ran[node.name], attempts, originals, assembly)
        if task.unsplittable != _ADDED:
            covered.update(ids)
            # Only the workflow's copy tells what a job of the wrapper was for.
            is_wrapper = settings.get("pegasus_wf_xformation", "").startswith(f"{NAMESPACE}::")
            if len(ids) == 1 and ids[0] and (originals or not is_wrapper):
                jobs[node.name] = originals[0] if originals else replace(task, id=ids[0])
        inputs, outputs = _sized(task.inputs, sizes), _sized(task.outputs, sizes)
        assembly.add(replace(task, inputs=inputs, outputs=outputs))
    for child, parents, line in dag.edges:
        assembly.link(child, parents, line)
    workflow = assembly.workflow(planner_notes.get("dax_label") or dag_source.stem)

    attempts_of = states.attempts if log else {job: _as_attempt(own) for job, own in ran.items()}
    starts = (attempt.start_s for own in attempts_of.values() for attempt in own)
    origin_s = min(filter(None, (states.started_s, *starts)), default=0.0)

    def clock(time_s: float) -> float:
        return round(time_s - origin_s - states.paused_s(time_s), 3)

    spans = [
        Span(
            task.id,
            task.name,
            clock(attempt.start_s),
            clock(attempt.end_s),
            ran[task.id][0].machine.name if ran[task.id] else "unknown",
            task.cores,
            attempt.status,
            number,
        )
        for task in workflow.tasks.values()
        for number, attempt in enumerate(attempts_of.get(task.id, ()), 1)
        if attempt.end_s is not None
    ]
    machines = machines_of(everything)
    trace = recorded_trace(workflow, spans, machines) if spans else None
    if log and states.makespan_s is None:
        assembly.notes.append("jobstate.log shows no end of the run, so there is no makespan.")
    elif trace and not log:
        assembly.notes.append("Without jobstate.log, the makespan spans the kickstart records.")
    outcomes = {node: left for node in jobs if ran[node] and (left := ran[node][-1].outcome)}
    is_cut_short = bool(log) and (states.has_failed or states.makespan_s is None)
    has_ended = bool(log) and not is_cut_short
    if trace:
        # Data reuse saves time too, by leaving jobs out.
        is_whole = all(job.is_added or job.id in covered for job in declared.values())
        is_whole = is_whole and has_ended and not states.pauses
        trace = replace(trace, engine="pegasus", forecast=forecast if is_whole else None)
        trace = with_early_runs(trace, jobs, outcomes, clock)
    added = frozenset(task.id for task in workflow.tasks.values() if task.unsplittable == _ADDED)
    record = Record(
        kind="pegasus-submit",
        engine="pegasus",
        transformed_as="workflow",
        version=planner_notes.get("planner_version"),
        workflow=workflow,
        makespan_s=trace.makespan_s if trace and not log else states.makespan_s,
        started_at=datetime.fromtimestamp(origin_s, UTC).isoformat() if origin_s else None,
        is_cut_short=is_cut_short,
        machines=machines,
        trace=trace,
        skipped=dict(assembly.skipped),
        workflow_file=planner_notes.get("dax"),
        engine_jobs=added,
    )

    def notes(counted_as: str) -> tuple[str, ...]:
        own = f"Pegasus's own jobs, such as staging, count as {counted_as}: {len(added)}."
        return *assembly.notes, *[own] * bool(added)

    # A measured gain is that of the trace, which ends with its last job.
    makespan_s = trace.makespan_s if trace and has_ended else record.makespan_s
    own = users_jobs(replace(record, makespan_s=makespan_s, notes=notes("waits")), jobs, outcomes)
    return replace(record, notes=notes("tasks"), users_jobs=own)


def _task(
    node: DagNode,
    settings: Mapping[str, str],
    invocations: list[Invocation],
    attempts: list[NodeAttempt],
    originals: list[Task],
    assembly: Assembly,
) -> Task:
    """A clustered job has several invocations, and is one task with all their files."""
    measured = [invocation.task for invocation in invocations]
    with_files = originals or measured
    base = next(iter(measured + originals), Task("", re.sub(r"_ID\d+$", "", node.name)))
    runtimes = [task.runtime_s for task in measured if task.runtime_s is not None]
    runtimes = runtimes or [a.end_s - a.start_s for a in attempts[-1:] if a.end_s is not None]
    job_class = settings.get("pegasus_job_class", _COMPUTE_CLASS).strip()
    is_subworkflow = node.keyword == "SUBDAG" or job_class in _SUBWORKFLOW_CLASSES
    obstacle: str | None
    if is_subworkflow:
        obstacle = "it is a sub-workflow"
    elif job_class != _COMPUTE_CLASS:
        obstacle = _ADDED
    else:
        obstacle = "it is a cluster of jobs" if len(measured) > 1 else None
    cores = settings.get("request_cpus") or settings.get("pegasus_cores")
    outputs = {use.name: use for task in with_files for use in task.outputs}
    inputs = {use.name: use for task in with_files for use in task.inputs}
    return replace(
        base,
        id=node.name,
        name=tool_name(settings.get("pegasus_wf_xformation", "")) or base.name,
        inputs=tuple(use for name, use in inputs.items() if name not in outputs),
        outputs=tuple(outputs.values()),
        executable=(originals[0].executable if originals else None) or base.executable,
        cores=assembly.whole(cores, "core count") or 1,
        memory_bytes=max(filter(None, (task.memory_bytes for task in measured)), default=None),
        runtime_s=round(sum(runtimes), 3) if runtimes or not node.runs else None,
        retries=node.retries,
        priority=node.priority,
        is_subworkflow=is_subworkflow,
        unsplittable=obstacle,
        line=node.line,
    )


def _sized(uses: tuple[FileUse, ...], sizes: Mapping[str, int | None]) -> tuple[FileUse, ...]:
    return tuple(replace(use, size_bytes=sizes.get(use.name, use.size_bytes)) for use in uses)


def _as_attempt(invocations: list[Invocation]) -> list[NodeAttempt]:
    if not invocations:
        return []
    status = next((one.status for one in invocations if one.status), 0)
    return [NodeAttempt(invocations[0].start_s, max(one.end_s for one in invocations), status)]


def _last_invocations(node: DagNode, assembly: Assembly) -> list[Invocation]:
    """JOB.out is renamed to JOB.out.000, .001, … when an attempt has been judged."""
    stem = f"{node.submit_file.parent / node.name}.out"
    last, number = None, 0
    while found := _present(Path(f"{stem}.{number:03}")):
        last, number = found, number + 1
    last = last or _present(Path(stem))
    try:
        return list(read_invocations(load_source(last), assembly)) if last else []
    except BadInput as error:  # A job that is killed leaves half a record.
        if not assembly.skipped["unreadable kickstart record"]:
            assembly.notes.append(f"Not used: {error}")
        assembly.skipped["unreadable kickstart record"] += 1
        return []


def _declared_tasks(
    directory: Path, planner_notes: Mapping[str, str], assembly: Assembly
) -> tuple[Mapping[TaskId, Task], Forecast | None]:
    copy = _present(directory / Path(planner_notes.get("dax", "")).name)
    if not copy:
        return {}, None
    try:
        source = load_source(copy)
        if source.head.lstrip().startswith("<"):
            return read_dax(source).workflow.tasks, None
        document = read_pegasus(copy)
        return document.workflow.tasks, document.forecast
    except BadInput as error:
        assembly.notes.append(f"Not used, so tasks' inputs are unknown: {error}")
        return {}, None


def _planner_notes(directory: Path) -> dict[str, str]:
    return _settings(directory / "braindump.yml") or _settings(directory / "braindump.txt")


def _submit_settings(node: DagNode) -> dict[str, str]:
    stated = _pairs(node.description) if node.description else _settings(node.submit_file)
    macros = stated | node.variables
    return {
        name: _MACRO.sub(lambda macro: macros.get(macro[1].lower(), macro[0]), value)
        for name, value in (node.variables | stated).items()
    }


def _settings(path: Path) -> dict[str, str]:
    found = _present(path)
    return _pairs(load_source(found).text("replace")) if found else {}


def _pairs(text: str) -> dict[str, str]:
    """Submit files and the planner's notes are both a name and a value a line."""
    return {name.lower(): value.strip() for name, value in _SETTING.findall(text)}


def _present(path: Path) -> Path | None:
    return next((Path(name) for name in (str(path), f"{path}.gz") if isfile(name)), None)
