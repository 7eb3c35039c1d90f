"""The policies for unequal nodes, played by the simulator."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.sim.graphs import checked, clusters, graph, plan_of, plans, split, times, workflows
from wfxform.model.cluster import Cluster, Machine, equal_machines
from wfxform.model.labels import Knowledge, observation
from wfxform.model.resources import Consumption
from wfxform.scheduling.informed import Informed
from wfxform.scheduling.strategies import BASELINES, INFORMED

UNEQUAL = Cluster((Machine("slow", 2), Machine("fast", 2, speed=3)))


def machines(trace):
    return {span.task: span.machine for span in trace.spans}


def in_order(trace):
    return [span.task for span in sorted(trace.spans, key=lambda span: span.start_s)]


def waves(count):
    """Each wave has a heavy and a light task, and waits for the wave before."""
    runtimes = {
        f"{kind}{at}": s for at in range(count) for kind, s in (("light", 1.3), ("heavy", 30.7))
    }
    wave = [[f"light{at}", f"heavy{at}"] for at in range(count)]
    return graph(runtimes, {task: wave[at - 1] for at in range(1, count) for task in wave[at]})


@settings(max_examples=30)
@given(workflows(), clusters(), st.booleans(), st.data())
def test_no_policy_deadlocks_or_breaks_a_rule(workflow, cluster, is_split, data):
    plan = data.draw(plans(workflow)) if is_split else None
    for strategy in (*BASELINES, *INFORMED):
        trace = checked(workflow, cluster, strategy, plan, noise=0.3)
        assert trace == checked(workflow, cluster, strategy, plan, noise=0.3)


@pytest.mark.parametrize(("strategy", "loads"), [("fair", [2, 2, 2]), ("fill", [2, 4])])
def test_fair_spreads_and_fill_packs(strategy, loads):
    trace = checked(graph({f"t{n}": 1 for n in range(6)}), Cluster(equal_machines(3, 4)), strategy)
    assert sorted(Counter(machines(trace).values()).values()) == loads


def test_rank_min_takes_the_longest_chain_and_then_the_smallest_input():
    sizes = {"big": Consumption(input_bytes=1e12), "small": Consumption(input_bytes=5)}
    runtimes = {"leaf": 1, "big": 1, "small": 1, "end": 1}
    workflow = graph(runtimes, {"end": ["big", "small"]}, consumption=sizes)
    assert in_order(checked(workflow, Cluster(equal_machines(1)), "rankminrr"))[:2] == [
        "small",
        "big",
    ]


@pytest.mark.parametrize(
    "strategy",
    [*BASELINES, Informed("online-tarema"), Informed("online-predictive"), "online-tarema-strict"],
)
def test_a_policy_without_benchmarks_cannot_find_the_fast_machine_at_once(strategy):
    chosen = {machines(checked(graph({"t": 1}), UNEQUAL, strategy, seed=n))["t"] for n in range(12)}
    assert chosen == {"fast", "slow"}


@pytest.mark.parametrize("strategy", ["online-tarema", "online-predictive"])
def test_online_policies_take_node_benchmarks_by_default(strategy):
    chosen = {machines(checked(graph({"t": 1}), UNEQUAL, strategy, seed=n))["t"] for n in range(12)}
    assert chosen == {"fast"}


def test_sjfn_gives_the_fast_machine_to_the_short_task_and_tarema_to_the_heavy_one():
    cluster = Cluster((Machine("slow"), Machine("fast", speed=3)))
    assert machines(checked(waves(1), cluster, "sjfn")) == {"light0": "fast", "heavy0": "slow"}
    assert machines(checked(waves(1), cluster, "tarema")) == {"light0": "slow", "heavy0": "fast"}


def test_a_label_is_a_preference():
    trace = checked(graph({f"heavy{n}": 9 for n in range(4)}), UNEQUAL, "tarema")
    assert {start for start, _ in times(trace).values()} == {0}


def test_online_tarema_learns_where_the_heavy_tasks_belong():
    for seed in range(5):
        placed = machines(
            checked(waves(30), UNEQUAL, Informed("online-tarema"), seed=seed, noise=0.1)
        )
        assert {placed[f"heavy{at}"] for at in range(15, 30)} == {"fast"}
        assert {placed[f"light{at}"] for at in range(15, 30)} == {"slow"}


def test_the_strict_order_always_takes_the_type_with_the_fewest_finished():
    workflow = graph({f"{kind}{at}": 1 for kind in "ab" for at in range(8)})
    order = in_order(checked(workflow, Cluster(equal_machines(1)), "online-tarema-strict"))
    assert order == [f"{kind}{at}" for at in range(8) for kind in "ab"]


def test_with_no_speed_to_learn_each_type_is_measured_once_and_then_the_longest_chain_goes():
    runtimes = {f"{kind}{at}": 1 for kind in "ab" for at in range(3)}
    workflow = graph(runtimes | {"end": 1}, {"end": ["b0", "b1", "b2"]})
    order = in_order(checked(workflow, Cluster(equal_machines(1)), "online-tarema"))
    assert order == ["b0", "a0", "b1", "b2", "end", "a1", "a2"]


def test_online_tarema_takes_types_in_turn_only_until_it_knows_the_speeds():
    runtimes = {f"{kind}{at}": 1 for kind in "ab" for at in range(40)}
    workflow = graph(runtimes | {"end": 1}, {"end": [f"b{at}" for at in range(40)]})
    order = in_order(checked(workflow, Cluster(equal_machines(2)), Informed("online-tarema")))
    kinds = "".join(task[0] for task in order if task != "end")
    assert sorted(kinds[:4]) == [*"aabb"]
    assert "b" * 20 in kinds


def test_online_tarema_takes_the_largest_input_of_a_type_first():
    sizes = {f"t{at}": Consumption(input_bytes=size) for at, size in enumerate((5, 1e12, 1e6))}
    workflow = graph(dict.fromkeys(sizes, 1), consumption=sizes)
    order = in_order(checked(workflow, Cluster(equal_machines(1)), "online-tarema"))
    assert order == ["t1", "t2", "t0"]


def test_with_speeds_and_history_given_online_tarema_is_tarema():
    workflow = waves(6)
    known = Knowledge(
        {machine.name: machine.resource_speeds for machine in UNEQUAL.machines},
        [observation(task, task.runtime_s, None) for task in workflow.tasks.values()],
    )
    online = checked(workflow, UNEQUAL, Informed("online-tarema", known), noise=0.2)
    assert online.spans == checked(workflow, UNEQUAL, "tarema", noise=0.2).spans


def test_predictive_keeps_the_fast_machine_for_the_critical_path():
    workflow = graph({"bulky": 12, "link": 9, "after": 90}, {"after": ["link"]})
    cluster = Cluster((Machine("slow"), Machine("fast", speed=3)))
    assert machines(checked(workflow, cluster, "predictive")) == {
        "bulky": "slow",
        "link": "fast",
        "after": "fast",
    }


def test_predictive_waits_for_a_fast_machine_that_is_about_to_be_free():
    runtimes = {"first": 6, "tail": 60, "gate": 1, "long": 45}
    workflow = graph(runtimes, {"tail": ["first"], "long": ["gate"]}, cores={"tail": 2})
    cluster = Cluster((Machine("slow", 2), Machine("fast", speed=3)))
    trace = checked(workflow, cluster, "predictive")
    assert (machines(trace)["long"], times(trace)["long"][0]) == ("fast", 2)
    assert machines(checked(workflow, cluster, "predictive-eager"))["long"] == "slow"


def test_predictive_lets_no_narrow_job_starve_a_wide_one_that_is_critical():
    runtimes = {"gate": 1, "wide": 5, "tail": 200, "first": 3, **{f"n{at}": 4 for at in range(20)}}
    workflow = graph(runtimes, {"wide": ["gate"], "tail": ["wide"]}, cores={"wide": 2})
    assert times(checked(workflow, Cluster(equal_machines(1, 2)), "predictive"))["wide"][0] <= 4


def test_predictive_holds_no_slot_for_an_early_run_before_its_producers_have_theirs():
    producers = [f"p{at}" for at in range(6)]
    workflow = graph({**dict.fromkeys(producers, 10), "r": 30}, {"r": producers})
    plan = plan_of(split("r", {producer: at / 6 for at, producer in enumerate(producers)}))
    cluster = replace(UNEQUAL, early_slot="held")
    trace = checked(workflow, cluster, "predictive", plan)
    assert times(trace)["r.start"][0] >= max(times(trace)[producer][0] for producer in producers)
    assert (machines(trace)["r.start"], trace.adopted) == ("fast", ["r"])
