"""Hand the planner, which may not import the simulator, a function that predicts."""

from msgspec.structs import replace

from wfxform.model.advice import Forecast
from wfxform.model.plan import SplitPlan
from wfxform.model.prediction import gain
from wfxform.planner.search import EFFORT, Predictor
from wfxform.sim.dag import Simulation

ESTIMATE_NOISE = 0.2
"""How far the planner expects true runtimes to stray from its estimates."""

NO_SHARED_FILES = "the jobs share no filesystem, so early start is unavailable"


def make_predictor(simulation: Simulation, effort: int = EFFORT) -> Predictor:
    def makespan_s(plan: SplitPlan, scenario: int) -> float:
        # Negative seeds, so that a user who checks the plan with `--seed` draws other luck.
        return simulation.makespan_s(plan, seed=-scenario, noise=ESTIMATE_NOISE if scenario else 0)

    cluster = simulation.cluster
    if cluster.slots == 1 and not cluster.latency_s:
        effort = 0  # The slot is never idle, so every plan takes at least as long.
    lends = cluster.early_slot == "lent"
    return Predictor(makespan_s, None if lends else _spare_cores(simulation), effort)


def forecast(simulation: Simulation, plan: SplitPlan) -> Forecast:
    original_s = simulation.makespan_s()
    predicted_s = simulation.makespan_s(plan) if plan.splits else original_s
    slots = simulation.cluster.slots
    return Forecast(slots, original_s, predicted_s, gain(original_s, predicted_s))


def with_waits(simulation: Simulation, plan: SplitPlan) -> SplitPlan:
    """The plan, with how long after each start's beginning its last input is made."""
    if not plan.splits:
        return plan
    spans = {span.task: span for span in simulation.trace(plan).spans}
    splits = []
    for split in plan.splits:
        ends = (spans[task].end_s for release in split.releases for task in release.producers)
        start = spans.get(split.start_id)
        wait_s = max(ends, default=0.0) - start.start_s if start else 0.0
        splits.append(replace(split, wait_s=max(0.0, wait_s)))
    return replace(plan, splits=tuple(splits))


def _spare_cores(simulation: Simulation) -> int:
    """However early runs spread over the machines, one machine must still fit the widest task."""
    sizes = [machine.cores for machine in simulation.cluster.machines]
    widest = min(max(sizes), max([1, *(task.cores for task in simulation.workflow.tasks.values())]))
    return sum(size - widest + 1 for size in sizes if size >= widest) - 1
