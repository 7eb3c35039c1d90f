"""Hand the planner, which may not import the simulator, a function that predicts."""

from functools import partial
from math import hypot
from statistics import fmean, stdev

from msgspec.structs import replace

from wfxform.model.advice import Forecast
from wfxform.model.cluster import Cluster
from wfxform.model.plan import SplitPlan
from wfxform.model.prediction import gain
from wfxform.planner.search import EFFORT, Predictor
from wfxform.planner.splits import LOCAL_LATENCY_S
from wfxform.sim.dag import Simulation

ESTIMATE_NOISE = 0.2
"""How far the planner expects true runtimes to stray from its estimates."""

UNEXPLAINED = 1.25
"""By this factor a simulation and its record may differ, and still describe the same run."""

# The range of a gain: runs whose tasks stray by a tenth, and what two real runs differ by anyway.
_RANGE_NOISE = 0.1
_RANGE_RUNS = 9
_RANGE_DEVIATIONS = 1.69  # Student's t for seven in eight, with nine degrees of freedom.
_RANGE_MARGIN = 0.02

NO_SHARED_FILES = "the jobs share no filesystem, so early start is unavailable"


def make_predictor(simulation: Simulation, effort: int = EFFORT) -> Predictor:
    def makespan_s(plan: SplitPlan, scenario: int) -> float:
        # Negative seeds, so that a user who checks the plan with `--seed` draws other luck.
        return simulation.makespan_s(plan, seed=-scenario, noise=ESTIMATE_NOISE if scenario else 0)

    cluster = simulation.cluster
    if cluster.slots == 1 and not cluster.latency_s:
        effort = 0  # The slot is never idle, so every plan takes at least as long.
    lends = cluster.early_slot == "lent"
    spare_cores = None if lends else _spare_cores(simulation)
    return Predictor(
        makespan_s,
        spare_cores,
        effort,
        cluster.has_priorities,
        cluster.knows_tasks_ahead,
        cluster.interval_s,
    )


def release_latency_s(cluster: Cluster) -> float:
    """What one more release costs."""
    is_job = cluster.early_slot != "deferred" and cluster.overheads.added_jobs_queue
    return (cluster.latency_s + cluster.dispatch_s) * is_job or LOCAL_LATENCY_S


def forecast(simulation: Simulation, plan: SplitPlan, recorded_s: float | None = None) -> Forecast:
    """Time in the recorded run that the simulation does not explain is taken to remain."""
    simulated_s, slots = simulation.makespan_s(), simulation.cluster.slots
    whole_s = max(simulated_s, recorded_s or 0.0)
    original_s = recorded_s if recorded_s and whole_s <= recorded_s * UNEXPLAINED else whole_s
    if not (plan.splits and whole_s):
        return Forecast(slots, original_s, original_s, 0.0)
    rest_s = whole_s - simulated_s
    predicted_s = (simulation.makespan_s(plan) + rest_s) * (original_s / whole_s)
    expected = gain(original_s, predicted_s)
    runs = min(_RANGE_RUNS, EFFORT // (10 * len(simulation.workflow.tasks)))
    plays = (partial(simulation.makespan_s, seed=seed, noise=_RANGE_NOISE) for seed in range(runs))
    # The run without noise is only one of them, since its schedule may be a lucky one.
    gains = [expected, *(gain(play(None) + rest_s, play(plan) + rest_s) for play in plays)]
    luck = _RANGE_DEVIATIONS * stdev(gains) if runs else 0.0
    if (spread_s := simulation.cluster.delay_spread_s) is None:
        # An engine looks for work at intervals, so its delay may be off by half.
        spread_s = (simulation.cluster.latency_s + simulation.cluster.dispatch_s) / 2
    # The three errors are independent, so their squares add.
    reach = hypot(luck, _RANGE_MARGIN * simulated_s / whole_s, spread_s / whole_s)
    low, high = min(expected, fmean(gains) - reach), max(expected, fmean(gains) + reach)
    return Forecast(slots, original_s, predicted_s, expected, low, high)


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
