import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wfxform.labels.groups import group_nodes
from wfxform.labels.scores import compare_nodes
from wfxform.labels.usage import Tally
from wfxform.model.labels import Labels, Node, NodeBenchmark, Observation
from wfxform.model.resources import Consumption, Speeds


def measured(kinds, noise=0.01):
    """`kinds` maps a name to a count and speeds."""
    gauss = random.Random(0).gauss
    return tuple(
        Node(f"{name}{number}", 8, Speeds(*(speed * gauss(1, noise) for speed in speeds)))
        for name, (count, speeds) in kinds.items()
        for number in range(count)
    )


def kinds_in(groups):
    return ["".join(sorted({node[0] for node in group.nodes})) for group in groups]


def test_three_kinds_of_node_are_found_and_ranked_in_each_resource():
    nodes = measured({"a": (5, (1, 1, 2)), "b": (5, (1.27, 1.3, 1)), "c": (5, (1.45, 1.3, 1))})
    groups = group_nodes(nodes)
    assert kinds_in(groups) == ["c", "b", "a"]
    assert [tuple(group.label.values()) for group in groups] == [(3, 2, 1), (2, 2, 1), (1, 1, 2)]


def test_nodes_that_differ_only_by_noise_are_one_group():
    assert len(group_nodes(measured({"a": (40, (1, 1, 1))}, noise=0.02))) == 1


def test_a_few_unlike_nodes_are_a_group_each():
    for count in (1, 2, 3):
        nodes = tuple(Node(f"n{at}", 1, Speeds(2**at)) for at in range(count))
        assert [g.nodes for g in group_nodes(nodes)] == [(n.name,) for n in reversed(nodes)]


speeds = st.builds(Speeds, *[st.sampled_from([1e-6, 1.0, 1.05, 1.1, 2.0, 1e6])] * 3)


@settings(max_examples=30)
@given(st.lists(speeds, min_size=1, max_size=9))
def test_every_node_is_in_one_group_whatever_their_order(listed):
    nodes = tuple(Node(f"n{at}", 2, speeds) for at, speeds in enumerate(listed))
    groups = group_nodes(nodes)
    assert sorted(n for group in groups for n in group.nodes) == sorted(n.name for n in nodes)
    assert groups == group_nodes(nodes[::-1])
    assert len({tuple(group.label.values()) for group in groups}) == len(groups)


def two_groups(fast_cores, slow_cores):
    return group_nodes(
        (Node("fast", fast_cores, Speeds(2, 2, 2)), Node("slow", slow_cores, Speeds()))
    )


def test_percentiles_are_cut_in_proportion_to_capacity():
    tally = Tally(Observation(f"t{at}", at) for at in range(10))
    for fast_cores in (2, 5, 8):
        labels = tally.labels(two_groups(fast_cores, 10 - fast_cores))
        assert [label["cpu"] for label in labels.values()].count(2) == fast_cores


def test_a_task_prefers_the_group_that_is_strong_in_what_it_uses():
    groups = group_nodes((Node("brain", 1, Speeds(cpu=2)), Node("disk", 1, Speeds(io=3))))
    seen = [
        Observation("align", 9, used=Consumption(cpu_s=9, io_bytes=10)),
        Observation("copy", 9, used=Consumption(cpu_s=1, io_bytes=1e9)),
    ]
    labels = Labels(groups=groups, tasks=Tally(seen).labels(groups))
    assert labels.preference("align")[0].nodes == ("brain",)
    assert labels.preference("copy")[0].nodes == ("disk",)
    assert "memory" not in labels.tasks["align"]
    assert labels.preference("never seen") == []


def test_a_task_is_no_heavier_for_having_run_on_a_slow_node():
    seen = [Observation("light", 15, "slow"), Observation("heavy", 10, "fast")]
    assert Tally(seen).labels(two_groups(1, 1)) == {"light": {"cpu": 1}, "heavy": {"cpu": 2}}


def test_the_only_task_gets_the_best_rank():
    assert Tally([Observation("t", 3)] * 9).labels(two_groups(1, 9)) == {"t": {"cpu": 2}}


def test_a_column_of_zeros_gives_no_label():
    assert Tally([Observation("t", 0)] * 9).labels(two_groups(1, 9)) == {"t": {}}


def test_only_a_tool_that_measured_every_node_is_compared():
    def node(name, **tools):
        return NodeBenchmark(name, 1, {t: {"cpu_events_per_s": s} for t, s in tools.items()})

    nodes, notes = compare_nodes([node("a", builtin=10, sysbench=900), node("b", builtin=20)])
    assert [node.speeds for node in nodes] == [pytest.approx((0.5, 1, 1)), (1, 1, 1)]
    assert len(notes) == 2
    nodes, _ = compare_nodes([node("a", builtin=1, sysbench=8), node("b", builtin=1, sysbench=2)])
    assert [node.speeds.cpu for node in nodes] == pytest.approx([1, 0.25])
