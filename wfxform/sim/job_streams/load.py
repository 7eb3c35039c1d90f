"""Read a trace or a workflow as a stream of jobs, and reshape it as the user asks."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wfxform.formats.job_traces import read_job_trace, write_job_trace
from wfxform.formats.kinds import identify
from wfxform.formats.outputs import write_output
from wfxform.formats.records import record_of
from wfxform.formats.source import load_source
from wfxform.model.arguments import PathLike
from wfxform.model.dag_jobs import LONGEST_S, MAX_TASKS, DagJob, Workload
from wfxform.model.errors import BadInput
from wfxform.model.record import Record
from wfxform.planner.recover import recover_plan
from wfxform.planner.scenario import estimated
from wfxform.sim.job_streams import workloads
from wfxform.sim.job_streams.workloads import Demand, Method


class JobChoice(Struct, frozen=True, kw_only=True):
    """How to read the jobs, and then, in this order, what to do to them."""

    strict: bool = False
    dag: PathLike | None = None
    runtimes: PathLike | None = None
    unknown_runtime_s: float | None = None
    jobs: int | None = None
    synthesize: Method | None = None
    inter_arrival_s: float | None = None
    seed: int = 0


def load_workload(source: PathLike, choice: JobChoice | None = None) -> Workload:
    """A cluster trace's jobs; or, as one job, any workflow or record that `inspect` reads."""
    choice = choice or JobChoice()
    workload = _read(Path(source), choice)
    jobs: Sequence[DagJob] = workload.jobs
    chance = random.Random(choice.seed)
    if choice.jobs is not None:
        each = max(workload.tasks / len(jobs), 12 if choice.synthesize else 1)
        if not 1 <= choice.jobs <= MAX_TASKS / each:
            raise BadInput(f"--jobs is from 1 to {int(MAX_TASKS / each):,} for this file.", source)
        jobs = workloads.drawn(jobs, choice.jobs, chance)
    if choice.synthesize:
        jobs = workloads.synthesised(jobs, choice.synthesize, chance)
    if (gap_s := choice.inter_arrival_s) is not None:
        if not 0 <= gap_s <= 1e6:
            raise BadInput(f"the time between arrivals is from 0 to 1,000,000 s, not {gap_s}.")
        jobs = workloads.poisson(jobs, gap_s, chance)
    return replace(workload, jobs=tuple(jobs))


def write_workload(workload: Workload, output: Path | None, curve: Path | None) -> Demand:
    """Its demand; the jobs go to `output` and the demand's curve to `curve`, if given."""
    demand = workloads.demand(workload.jobs)
    if output:
        write_job_trace(workload.jobs, output)
    if curve:
        rows = "".join(f"{time_s},{nodes}\n" for time_s, nodes in demand.curve)
        write_output(curve, f"time_s,nodes\n{rows}".encode())
    return demand


def chosen_strategies(names: Iterable[str], known: Sequence[str]) -> list[str]:
    spelt = [name.lower() for name in ([names] if isinstance(names, str) else names)]
    for name in spelt:
        if name not in known:
            raise BadInput(f"there is no strategy {name!r}. Use {', '.join(known)}.")
    return list(dict.fromkeys(spelt or known))


def _read(path: Path, choice: JobChoice) -> Workload:
    source = None if path.is_dir() else load_source(path)
    if source and (workload := read_job_trace(source, choice.strict)):
        if choice.dag or choice.runtimes or choice.unknown_runtime_s is not None:
            problem = "is a cluster trace, so it takes no --dag, --runtimes or --unknown-runtime."
            raise BadInput(problem, path)
        return workload
    try:
        kind, source = identify(path)
    except BadInput as error:
        if error.problem.startswith("is not a workflow or a trace"):
            problem = (
                f"{error.problem} Nor is it in Alibaba's, spar's, FedSort's or Megha's layout."
            )
            raise BadInput(problem, error.file, error.line) from None
        raise
    return _one_job(record_of(kind, source, dag=Path(choice.dag) if choice.dag else None), choice)


def _one_job(record: Record, choice: JobChoice) -> Workload:
    workflow, notes = record.graph(), list(record.notes)
    if any(task.role != "plain" for task in workflow.tasks.values()):
        workflow = recover_plan(workflow)[0]
        notes.append("The workflow is transformed. It is played as it was before.")
    workflow = estimated(workflow, choice.runtimes, (), choice.unknown_runtime_s, notes)
    if not workflow.order:
        raise BadInput("has no tasks.", workflow.source)
    tasks, durations_s = list(workflow.tasks.values()), []
    for task in tasks:
        if task.runtime_s is None or not 0 <= task.runtime_s <= LONGEST_S:
            problem = (
                f"task {task.id!r} has no usable runtime. Give --runtimes or --unknown-runtime."
            )
            raise BadInput(problem, workflow.source, task.line)
        durations_s.append(task.runtime_s)
    places = {task.id: place for place, task in enumerate(tasks)}
    job = DagJob(
        workflow.name,
        0.0,
        tuple(places),
        tuple(durations_s),
        tuple(tuple(places[parent] for parent in workflow.parents[task.id]) for task in tasks),
        tuple(max(1, task.cores) for task in tasks),
        tuple(task.name for task in tasks),
    )
    return Workload(
        name=workflow.name, kind=record.kind, jobs=(job,), skipped=record.skipped, notes=(*notes,)
    )
