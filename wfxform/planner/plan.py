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

from wfxform.formats.records import read_record
from wfxform.model.advice import Forecast
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.workflow import Workflow
from wfxform.planner.candidates import ProfileIndex
from wfxform.planner.earlier_run import LOST_TIME, against_run, has_lost_time, without_discarded
from wfxform.planner.estimates import with_profiled_runtimes
from wfxform.planner.list_files import list_reader
from wfxform.planner.options import TransformOptions
from wfxform.planner.predictor import (
    NO_SHARED_FILES,
    forecast,
    make_predictor,
    release_latency_s,
    with_waits,
)
from wfxform.planner.scenario import ClusterChoice, with_runtimes
from wfxform.planner.splits import plan_splits
from wfxform.planner.target import Target, choose_target
from wfxform.sim.dag import Simulation

_TRANSFORMED = "the workflow is transformed already; transform the original, or use --split"


class Planned(NamedTuple):
    plan: SplitPlan
    forecast: Forecast | None
    notes: list[str]


def target_of(options: TransformOptions, workflow: Workflow, profiles: Sequence[Profile]) -> Target:
    slots, file, early_slot = options.slots, options.cluster, options.early_slot
    if file and slots is not None:
        raise BadInput("the cluster file lists the machines. Drop --slots.")
    choice = ClusterChoice(
        file=file, cores=slots, latency_s=options.latency_s, early_slot=early_slot
    )
    run = read_record(Path(options.runtimes)).for_planning if options.runtimes else None
    return choose_target(choice, run, workflow, profiles)


def make_plan(
    workflow: Workflow, profiles: Sequence[Profile], target: Target, options: TransformOptions
) -> Planned:
    cluster, catalogue, forced = target.cluster, target.catalogue, options.split
    read_list = list_reader(workflow, options.input_dir)
    notes: list[str] = []
    if target.run:
        workflow = with_runtimes(workflow, target.run.workflow, None, notes)
        own = {task.id for task in workflow.tasks.values() if not task.is_added}
        if missing := len(own - target.run.workflow.tasks.keys()):
            notes.append(
                f"That run lacks {missing:,} of the tasks, as after data reuse or clustering. "
                "No gain is a share of it, so these figures are not those of `advise` on it."
            )
        workflow = without_discarded(workflow, target, (*forced, *options.stream))
    plan = partial(
        plan_splits,
        profiles=profiles,
        catalogue=catalogue,
        forced=forced,
        streamed=options.stream,
        latency_s=release_latency_s(cluster),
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
        chosen = plan(timed, predictor=make_predictor(simulation))
    simulated = forecast(simulation, chosen, target.baseline_s(simulation))
    predicted = against_run(simulated, target, workflow, notes)
    if has_lost_time(predicted, simulated):
        chosen = plan(_only((*forced, *options.stream), timed, LOST_TIME))
        return Planned(with_waits(simulation, chosen), None, [*notes, *target.origins])
    return Planned(with_waits(simulation, chosen), predicted, [*notes, *target.origins])


def _only(forced: Collection[str], workflow: Workflow, why_not_others: str) -> Workflow:
    tasks = {
        task.id: replace(task, unsplittable=task.unsplittable or why_not_others)
        for task in workflow.tasks.values()
        if task.id not in forced and task.name not in forced
    }
    return replace(workflow, tasks={**workflow.tasks, **tasks})
