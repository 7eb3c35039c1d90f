"""Turn what a user names into what the simulator takes: a workflow, a cluster and a plan."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wfxform.formats.cluster import read_cluster
from wfxform.formats.profile import read_catalogue
from wfxform.formats.records import read_record
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import (
    MAX_CORES,
    WRAPPER_OVERHEADS,
    Cluster,
    EarlySlot,
    Machine,
    Storage,
    equal_machines,
)
from wfxform.model.errors import BadInput
from wfxform.model.matching import profile_for
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.workflow import Workflow
from wfxform.planner.candidates import ProfileIndex
from wfxform.planner.estimates import with_profiled_runtimes
from wfxform.planner.list_files import list_reader
from wfxform.planner.predictor import make_predictor
from wfxform.planner.reading import predict_reading
from wfxform.planner.splits import LOCAL_LATENCY_S, plan_splits
from wfxform.sim.dag import Simulation
from wfxform.sim.dag.edge_files import with_edge_files


class ClusterChoice(Struct, frozen=True, kw_only=True):
    """The command line's view of a cluster. What is given here overrides the file."""

    file: PathLike | None = None
    machines: int | None = None
    cores: int | None = None
    """Of each machine. Given alone, it means one machine."""
    transfers_mb_per_s: float | None = None
    """`math.inf` makes transfers free."""
    storage: Storage | None = None
    latency_s: float | None = None
    early_slot: EarlySlot | None = None


def choose_cluster(choice: ClusterChoice, record: Record, notes: list[str]) -> Cluster:
    """With no machines chosen, those of the record. What is assumed goes into `notes`."""
    if choice.file and (choice.machines or choice.cores):
        raise BadInput("the cluster file lists the machines. Drop --machines and --cores.")
    if choice.file:
        cluster = read_cluster(Path(choice.file), WRAPPER_OVERHEADS)
    else:
        cluster = Cluster(_machines(choice, record, notes), overheads=WRAPPER_OVERHEADS)
    if (rate := choice.transfers_mb_per_s) is not None:
        if not rate >= 1e-9:
            raise BadInput(f"transfers need a speed above 0 MB/s, not {rate}.")
        cluster = replace(cluster, bytes_per_s=None if rate == math.inf else rate * 1e6)
    if choice.latency_s is not None:
        cluster = replace(cluster, latency_s=seconds(choice.latency_s, "the latency"))
    if choice.storage and cluster.bytes_per_s is None:
        notes.append("Transfers are free, so --storage changes nothing. Give --transfers MB/s.")
    storage, early_slot = choice.storage or cluster.storage, choice.early_slot or cluster.early_slot
    return replace(cluster, storage=storage, early_slot=early_slot)


def seconds(value: float, what: str) -> float:
    if not 0 <= value <= 1e15:
        raise BadInput(f"{what} must be 0 seconds or more, and finite, not {value}.")
    return value


def _machines(choice: ClusterChoice, record: Record, notes: list[str]) -> tuple[Machine, ...]:
    if choice.machines is None and choice.cores is None:
        if not record.cores or record.cores > MAX_CORES:
            problem = "does not say what it ran on. Give --machines N, --cores N or --cluster FILE."
            raise BadInput(problem, record.workflow.source)
        notes.append("The machines are those of the record, at equal speed.")
        return tuple(Machine(machine.name, machine.cores or 1) for machine in record.machines)
    count, cores = (1 if number is None else number for number in (choice.machines, choice.cores))
    if min(count, cores) < 1 or count * cores > MAX_CORES:
        raise BadInput(f"a cluster has 1 to {MAX_CORES:,} cores, not {count:,} × {cores:,}.")
    return equal_machines(count, cores)


def with_runtimes(
    workflow: Workflow, measured: Workflow | None, unknown_s: float | None, notes: list[str]
) -> Workflow:
    """Runtimes and sizes from a run's record, by task id, and the user's figure for the rest."""
    tasks = dict(workflow.tasks)
    if measured:
        known = [t for t in measured.tasks.values() if t.id in tasks and t.runtime_s is not None]
        if not known:
            problem = "has a runtime for none of this workflow's task ids. Give a run of it."
            raise BadInput(problem, measured.source)
        sizes = {use.name: use.size_bytes for task in known for use in task.outputs}
        for task in known:
            inputs = tuple(
                replace(use, size_bytes=sizes[use.name]) if sizes.get(use.name) else use
                for use in tasks[task.id].inputs
            )
            tasks[task.id] = replace(tasks[task.id], runtime_s=task.runtime_s, inputs=inputs)
        notes.append(f"Runtimes of {len(known):,} tasks come from {measured.source}.")
    unknown = [task for task in tasks.values() if task.runtime_s is None]
    if unknown and unknown_s is not None:
        unknown_s = seconds(unknown_s, "a runtime")
        tasks |= {task.id: replace(task, runtime_s=unknown_s) for task in unknown}
        notes.append(f"{len(unknown):,} tasks have no runtime, and count as {unknown_s:g} s.")
    return replace(workflow, tasks=tasks)


def estimated(
    workflow: Workflow,
    runtimes: PathLike | None,
    profiles: Sequence[Profile],
    unknown_s: float | None,
    notes: list[str],
) -> Workflow:
    """A task's runtime is a run's, else its own, else its profile's, else the user's figure."""
    if runtimes:
        run = read_record(Path(runtimes))
        is_by_node = run.workflow.tasks.keys() >= workflow.tasks.keys()
        measured = run if is_by_node else run.for_planning
        workflow = with_runtimes(workflow, measured.workflow, None, notes)
    workflow, profiled = with_profiled_runtimes(workflow, ProfileIndex(profiles))
    if profiled:
        notes.append(f"Runtimes of {profiled:,} tasks are estimated from their types' profiles.")
    return with_runtimes(workflow, None, unknown_s, notes)


def plan_for(
    workflow: Workflow,
    cluster: Cluster,
    forced: Collection[str],
    profiles: Sequence[Profile] | None,
    notes: list[str],
) -> tuple[Workflow, SplitPlan]:
    """The plan that `transform` would make for this cluster. Without `profiles`, only forced
    tasks are split, each in the plainest way.
    """
    names = set(forced)
    reducers = [task.id for task in workflow.tasks.values() if {task.id, task.name} & names]
    workflow, changed = with_edge_files(workflow, reducers)
    if changed:
        notes.append(
            f"For {changed:,} of the split tasks the record does not tell the parents' files "
            "apart. Each reads one file from every parent, in the parents' order."
        )
    predicts = profiles is not None and cluster.shares_files
    plan = plan_splits(
        workflow,
        profiles or (),
        catalogue=() if profiles is None else read_catalogue(),
        forced=forced,
        latency_s=cluster.latency_s or LOCAL_LATENCY_S,
        read_list=list_reader(workflow, None),
        predictor=make_predictor(Simulation(workflow, cluster)) if predicts else None,
    )
    if profiles is None:
        asked = set(reducers)
        plan = replace(plan, kept=tuple(kept for kept in plan.kept if kept.task in asked))
    return workflow, plan


def retimed(
    workflow: Workflow, plan: SplitPlan, profiles: Sequence[Profile], every_input: bool = False
) -> SplitPlan:
    """The plan with its touches timed by the profiles; with `every_input`, as the bound needs
    them, also those of inputs that the plan waits for before it starts.
    """
    splits, read_list = [], list_reader(workflow, None)
    for split in plan.splits:
        task = workflow.tasks[split.reducer]
        profile = profile_for(task, profiles)
        if profile or every_input:
            ready = set(() if every_input else split.ready_inputs)
            reading = predict_reading(workflow, task, profile, read_list)
            touches = tuple(t for t in reading.touches if t.file not in ready)
            split = replace(split, touches=touches, stdout_bytes=reading.stdout_bytes)
        splits.append(split)
    return replace(plan, splits=tuple(splits))


def describe_limits(workflow: Workflow, cluster: Cluster, notes: list[str]) -> None:
    """Say where the simulation has to depart from the record."""
    tasks, widest = workflow.tasks.values(), max(machine.cores for machine in cluster.machines)
    if wide := sum(task.cores > widest for task in tasks):
        notes.append(
            f"{wide:,} tasks ask for more cores than a machine has. Each takes a whole machine, "
            "at its recorded runtime."
        )
    if cluster.bytes_per_s:
        sized = {u.name for t in tasks for u in (*t.inputs, *t.outputs) if u.size_bytes is not None}
        read = {use.name for task in tasks for use in task.inputs}
        if not read:
            notes.append("The record names no input files, so nothing is transferred.")
        elif unsized := len(read - sized):
            notes.append(f"{unsized:,} input files have no size, and cost nothing to transfer.")
    listed = {key for machine in cluster.machines for key in machine.runtimes_s}
    if strangers := sorted(listed - {key for task in tasks for key in (task.id, task.name)}):
        notes.append(f"The cluster's runtimes_s names no task here: {', '.join(strangers[:5])}.")
