"""Plan a workflow's splits with as much prediction as what is known of it allows.

A profile gives all tasks of a type one runtime, and this machine may not be the user's cluster.
Together those guesses could hide a real gain, so the prediction then only informs, and the simple
rule decides.
"""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from wfxform.formats.profile import read_catalogue
from wfxform.formats.records import read_record
from wfxform.model.advice import Forecast
from wfxform.model.cluster import Cluster, available_cores
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.workflow import Workflow
from wfxform.planner.candidates import ProfileIndex
from wfxform.planner.estimates import with_profiled_runtimes
from wfxform.planner.list_files import list_reader
from wfxform.planner.options import TransformOptions
from wfxform.planner.predictor import NO_SHARED_FILES, forecast, make_predictor, with_waits
from wfxform.planner.scenario import ClusterChoice, choose_cluster, with_runtimes
from wfxform.planner.splits import LOCAL_LATENCY_S, plan_splits
from wfxform.sim.dag import Simulation

_NO_RECORD = Record(kind="none", workflow=Workflow("", {}, {}))
_TRANSFORMED = "the workflow is transformed already; transform the original, or use --split"


class Target(NamedTuple):
    cluster: Cluster
    is_named: bool
    """False where this machine stands in for a cluster that the user did not describe."""


class Planned(NamedTuple):
    plan: SplitPlan
    forecast: Forecast | None
    notes: list[str]


def target_of(options: TransformOptions) -> Target:
    slots, file, early_slot = options.slots, options.cluster, options.early_slot
    if file and slots is not None:
        raise BadInput("the cluster file lists the machines. Drop --slots.")
    if early_slot not in (None, "lent", "held", "deferred"):
        raise BadInput(f"an early run's slot is lent, held or deferred, not {early_slot!r}.")
    is_named = bool(file) or slots is not None
    # On one core nothing can gain, and nobody transforms a workflow to run it there.
    cores = slots if is_named else max(2, available_cores())
    choice = ClusterChoice(
        file=file, cores=cores, latency_s=options.latency_s, early_slot=early_slot
    )
    return Target(choose_cluster(choice, _NO_RECORD, []), is_named)


def make_plan(
    workflow: Workflow, profiles: Sequence[Profile], target: Target, options: TransformOptions
) -> Planned:
    cluster, catalogue, forced = target.cluster, read_catalogue(), options.split
    read_list = list_reader(workflow, options.input_dir)
    notes: list[str] = []
    if runtimes := options.runtimes:
        workflow = with_runtimes(workflow, read_record(Path(runtimes)).workflow, None, notes)
    release_s = 0 if cluster.early_slot == "deferred" else cluster.latency_s
    plan = partial(
        plan_splits,
        profiles=profiles,
        catalogue=catalogue,
        forced=forced,
        streamed=options.stream,
        latency_s=release_s or LOCAL_LATENCY_S,
        read_list=read_list,
    )
    if not cluster.shares_files:
        notes.append(f"On this cluster {NO_SHARED_FILES}.")
        return Planned(plan(_only(forced, workflow, NO_SHARED_FILES)), None, notes)
    if any(task.role != "plain" for task in workflow.tasks.values()):
        notes.append("No prediction: this workflow is transformed already.")
        # The rule would split what the search has kept, so a second pass would change more.
        named = (*forced, *options.stream)
        return Planned(plan(_only(named, workflow, _TRANSFORMED)), None, notes)
    timed, profiled = with_profiled_runtimes(workflow, ProfileIndex(profiles))
    if unknown := [task for task in timed.tasks.values() if task.runtime_s is None]:
        notes.append(
            f"No prediction: {len(unknown):,} of {len(timed.tasks):,} tasks have no runtime, "
            f"such as {unknown[0].id} ({unknown[0].name}). Profile the workflow, or give "
            "--runtimes. A reducer is split if enough of its work can overlap its producers."
        )
        return Planned(plan(workflow), None, notes)
    simulation = Simulation(timed, cluster)
    if profiled:
        notes.append(f"Runtimes of {profiled:,} tasks are estimated from their types' profiles.")
    if profiled and not target.is_named:
        notes.append("Give --slots or --cluster to split only what is predicted to pay there.")
        chosen = plan(workflow)
        if any(split.streams and not split.as_pipes for split in chosen.splits):
            # Unlike a release, a stream costs all along, and gains nothing without a spare core.
            without = plan(workflow, finds_streams=False)
            chosen = min(without, chosen, key=simulation.makespan_s)
    else:
        if not target.is_named:
            notes.append(
                f"Planned for {cluster.slots} slots. Give --slots or --cluster for others."
            )
        chosen = plan(timed, predictor=make_predictor(simulation))
    return Planned(with_waits(simulation, chosen), forecast(simulation, chosen), notes)


def _only(forced: Collection[str], workflow: Workflow, why_not_others: str) -> Workflow:
    tasks = {
        task.id: replace(task, unsplittable=task.unsplittable or why_not_others)
        for task in workflow.tasks.values()
        if task.id not in forced and task.name not in forced
    }
    return replace(workflow, tasks={**workflow.tasks, **tasks})
