import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wfxform.formats.history import read_history
from wfxform.labels.learner import LabelLearner
from wfxform.labels.posterior import MAX_TYPES, Posterior
from wfxform.model.labels import Knowledge, Observation
from wfxform.model.resources import Consumption

SPEEDS = {"fast": 2.0, "middle": 1.0, "slow": 0.5}


def ran(name, node, size=100.0, luck=1.0):
    runtime_s = (2.1 + size / 10) / SPEEDS[node] * luck
    return Observation(name, runtime_s, node, Consumption(input_bytes=size))


def test_a_node_that_got_the_large_inputs_is_not_called_slow():
    sizes = {"fast": (400, 900, 2000), "middle": (100, 400, 900), "slow": (20, 100, 400)}
    seen = [ran(t, node, size) for t in "abcd" for node in sizes for size in sizes[node]]
    posterior = Posterior(list(SPEEDS), seen)
    for node, speed in SPEEDS.items():
        assert posterior.speed(node).median == pytest.approx(speed, rel=0.12)
    assert posterior.runtime_s("a", "slow", 2000).median == pytest.approx(404, rel=0.15)


def test_nodes_that_share_no_task_type_stay_uncertain():
    apart = [ran(node, node) for node in SPEEDS for _ in range(50)]
    learner = LabelLearner(dict.fromkeys(SPEEDS, 1), Knowledge(history=apart))
    assert learner.is_unsure
    assert learner.labels is None
    for node in [*SPEEDS] * 10:
        learner.observe(ran("shared", node))
    assert [group.nodes for group in learner.labels.groups] == [(node,) for node in SPEEDS]


def test_one_straggler_does_not_turn_the_ranking():
    seen = [ran("a", node) for node in [*SPEEDS] * 6] + [ran("a", "fast", luck=1000)]
    assert Posterior(list(SPEEDS), seen).speed("fast").median > 1.7


def test_runs_overrule_a_benchmark_that_no_longer_holds():
    seen = [ran(f"t{at}", node) for at in range(12) for node in SPEEDS for _ in range(3)]
    wrong = {"fast": 0.5, "middle": 1.0, "slow": 2.0}
    assert Posterior(list(SPEEDS), [], wrong).speed("slow").median == pytest.approx(2)
    assert Posterior(list(SPEEDS), seen, wrong).speed("slow").median < 0.8


def test_intervals_cover_as_often_as_they_claim():
    chance, inside = random.Random(1), []
    for _ in range(25):
        slowness = {f"n{at}": chance.gauss(0, 0.3) for at in range(5)}
        affinity = {(name, node): chance.gauss(0, 0.15) for name in "abcdef" for node in slowness}

        def draw(slowness=slowness, affinity=affinity):
            (name, node), size = chance.choice(list(affinity)), chance.uniform(10, 1000)
            luck = slowness[node] + affinity[name, node] + chance.gauss(0, 0.25)
            return Observation(
                name, (20 + size) * math.exp(luck), node, Consumption(input_bytes=size)
            )

        posterior = Posterior(list(slowness), [draw() for _ in range(90)])
        for one in [draw() for _ in range(30)]:
            low, high = posterior.runtime_s(one.name, one.node, one.used.input_bytes).interval()
            inside.append(low <= one.runtime_s <= high)
    assert 0.85 <= sum(inside) / len(inside) <= 0.95


def test_task_labels_follow_the_run():
    learner = LabelLearner(dict.fromkeys(SPEEDS, 1), Knowledge())
    for node in [*SPEEDS] * 4:
        learner.observe(ran("first", node))
    assert learner.labels.preference("first")[0].nodes == ("fast",)
    for node in [*SPEEDS] * 8:
        learner.observe(ran("heavier", node, size=9000))
    assert learner.labels.preference("heavier")[0].nodes == ("fast",)
    assert learner.labels.preference("first")[0].nodes == ("slow",)


def test_rare_types_beyond_the_limit_are_left_out():
    seen = [ran(f"t{at}", "fast") for at in range(MAX_TYPES + 50)] + [ran("often", "slow")] * 2
    curves = Posterior(list(SPEEDS), seen).curves
    assert (len(curves), "often" in curves) == (MAX_TYPES, True)


observations = st.builds(
    Observation,
    st.sampled_from("ab"),
    st.sampled_from([0.0, 1e-9, 1.0, 3.5, 1e15]),
    st.sampled_from([None, "fast", "slow", "gone"]),
    st.builds(Consumption, *[st.sampled_from([None, 0, 1, 1e3, 1e30])] * 4),
)


@settings(max_examples=80)
@given(st.lists(observations, max_size=12), st.sampled_from([["fast"], ["fast", "slow"]]))
def test_nothing_is_ever_nan(seen, nodes):
    learner = LabelLearner(dict.fromkeys(nodes, 1), Knowledge(history=seen))
    estimates = [learner.posterior.speed(node) for node in nodes]
    estimates += filter(None, (learner.posterior.runtime_s(name, "fast", 5) for name in "ab"))
    assert all(math.isfinite(figure) for estimate in estimates for figure in estimate)
    labels = learner.labels or learner.labels_as_alike()
    assert labels.tasks.keys() == {one.name for one in seen}


def test_the_recorded_rnaseq_run_gives_the_benchmarks_ranking(shared):
    seen = read_history(shared / "corpus/nextflow/online_tarema/rnaseq/online_tarema.trace.csv.gz")
    learner = LabelLearner({one.node: 1 for one in seen}, Knowledge(history=seen))
    ranking = [[node[-3:] for node in group.nodes] for group in learner.labels.groups]
    assert ranking == [["c23", "c43"], ["c40"], ["c29"]]


def test_a_new_type_takes_to_a_node_as_the_types_that_use_a_node_like_it():
    def used(name, node, runtime_s, busy_cores):
        usage = Consumption(runtime_s * busy_cores, 1e9, 1e6 * runtime_s)
        return [Observation(name, runtime_s, node, usage)] * 5

    seen = used("new wide", "home", 100.5, 8) + used("new narrow", "home", 100.5, 1)
    for at in range(4):
        seen += used(f"wide{at}", "home", 100.5, 8) + used(f"wide{at}", "many-cores", 50.5, 8)
        seen += used(f"narrow{at}", "home", 100.5, 1) + used(f"narrow{at}", "many-cores", 100.5, 1)
    posterior = Posterior(["home", "many-cores"], seen)
    assert posterior.runtime_s("new wide", "many-cores").median == pytest.approx(50, rel=0.1)
    assert posterior.runtime_s("new narrow", "many-cores").median == pytest.approx(100, rel=0.1)
