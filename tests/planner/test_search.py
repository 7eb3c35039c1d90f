"""The planner with the real simulator as its predictor."""

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.planner.shapes import profile, task, workflow, workflows
from wfxform.model.cluster import WRAPPER_OVERHEADS, Cluster, equal_machines
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.predictor import make_predictor
from wfxform.planner.splits import plan_splits
from wfxform.sim.dag import Simulation


def gather(name, runtimes_s, runtime_s, kind="merge"):
    parts = [task(f"{name}{n}", "make", runtime_s=s) for n, s in enumerate(runtimes_s)]
    return [*parts, task(name, kind, [f"{part.id}.out" for part in parts], runtime_s=runtime_s)]


def planned(graph, slots, forced=(), effort=100_000, **engine):
    cluster = Cluster(equal_machines(1, slots), overheads=WRAPPER_OVERHEADS, **engine)
    simulation = Simulation(graph, cluster)
    plan = plan_splits(
        graph,
        [profile(), profile("join")],
        forced=forced,
        latency_s=cluster.latency_s,
        predictor=make_predictor(simulation, effort),
    )
    return plan, simulation


def reducers(plan):
    return [split.reducer for split in plan.splits]


def test_only_the_reducer_on_the_critical_path_is_split():
    graph = workflow(*gather("r", [10, 100], 60), *gather("aside", [1, 10], 6))
    plan, simulation = planned(graph, 8)
    assert reducers(plan) == ["r"]
    assert "not predicted to shorten" in plan.kept[0].reason
    assert simulation.makespan_s(plan) < 132


def test_parallel_reducers_that_gain_only_together_are_both_split():
    graph = workflow(*gather("r", [10, 100], 60), *gather("s", [10, 100], 60, "join"))
    assert reducers(planned(graph, 8)[0]) == ["r", "s"]


def test_a_split_that_only_costs_is_left_unless_it_is_forced():
    graph = workflow(*gather("r", [10, 100], 60))
    plan, _ = planned(graph, 1)
    assert not plan.splits and not plan.priorities
    assert reducers(planned(graph, 1, forced=["merge"])[0]) == ["r"]


def test_a_start_that_holds_its_slot_begins_late_enough_to_be_worth_it():
    # The parts come one after another, and other work wants the slot that the start would hold.
    parts = [task(f"p{n}", "make", runtime_s=20) for n in range(10)]
    reducer = task("r", "merge", [f"{part.id}.out" for part in parts], runtime_s=40)
    aside = [task("a", "other", runtime_s=1), task("b", "other", ["a.out"], runtime_s=1)]
    aside += [task(f"c{n}", "other", ["b.out"], runtime_s=20) for n in range(17)]
    chain = [(f"p{n}", f"p{n + 1}") for n in range(9)]
    graph = workflow(*parts, reducer, *aside, edges=chain)
    at_once = plan_splits(graph, [profile()], latency_s=1)
    plan, simulation = planned(graph, 3, latency_s=1, early_slot="held")
    assert plan.splits[0].start_parents and not at_once.splits[0].start_parents
    assert simulation.makespan_s(plan) < min(map(simulation.makespan_s, (None, at_once))) - 10
    assert plan.priorities["p0"] > plan.priorities["p9"]


def test_releases_closer_than_the_latency_are_kept_apart_where_that_pays():
    graph = workflow(*gather("r", [10, 20, 30, 100], 16))
    assert not plan_splits(graph, [profile()], latency_s=20).splits
    plan, simulation = planned(graph, 8, latency_s=20)
    assert plan.splits[0].releases[-1].producers == ("r3",)
    assert simulation.makespan_s(plan) < simulation.makespan_s() - 10


def test_effort_bounds_the_simulations_and_the_obvious_plan_is_still_tried():
    graph = workflow(*(t for n in range(50) for t in gather(f"r{n}-", [10, 100], 60)))
    predictor = make_predictor(Simulation(graph, Cluster(equal_machines(1, 200))), effort=0)
    asked = []

    def counting(plan, scenario):
        asked.append(scenario)
        return predictor.makespan_s(plan, scenario)

    plan = plan_splits(graph, [profile()], predictor=replace(predictor, makespan_s=counting))
    assert len(plan.splits) == 50
    assert len(asked) <= 8


@settings(max_examples=60)
@given(workflows(), st.data(), st.integers(1, 4), st.sampled_from(["lent", "held"]))
def test_a_plan_is_never_slower_as_estimated_and_never_in_its_own_way(graph, data, slots, slot):
    times = st.sampled_from([0.0, 1.0, 30.0, 100.0])
    graph = workflow(
        *(replace(t, runtime_s=data.draw(times)) for t in graph.tasks.values()),
        *gather("r", [10, 20, 300], 100),
        *gather("s", [10, 20, 300], 100),
    )
    plan, simulation = planned(graph, slots, effort=5000, latency_s=2, early_slot=slot)
    assert simulation.makespan_s(plan) <= simulation.makespan_s()
    for seed in range(3):
        runs = simulation.trace(plan, seed=seed, noise=1.0).early_runs
        assert not [run for run in runs if "in the way" in run.reason]


def test_producers_and_releases_rank_above_the_pegasus_default_of_the_deepest_job():
    chain = [task(f"c{n}", "other", [f"c{n - 1}.out"]) for n in range(30)]
    graph = workflow(*gather("r", [1, 1], 9), *chain)
    plan = plan_splits(graph, [profile()])
    # The planner gives 10 times the depth, which begins at 2, behind the jobs that it adds.
    assert min(plan.priorities.values()) > 10 * (30 + 2)
    unranked = apply_plan(graph, replace(plan, priorities={}), Wrapper())
    assert unranked.tasks["r-release-1"].priority > 10 * (30 + 2)
