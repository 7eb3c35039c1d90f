"""Where a pod may go, by the rules of Kubernetes."""

from collections import Counter

import pytest

from tests.engines.kubernetes.samples import (
    REQUIRED,
    asking,
    node,
    placements,
    pod,
    scheduler_of,
    submit,
)

NODES = [
    node("a", labels={"zone": "1", "size": "4"}),
    node("b", labels={"zone": "1", "size": "16"}, room={"gpu": "2"}),
    node("c", labels={"zone": "2"}, room={"pods": "3"}),
]
APP = {"matchLabels": {"app": "x"}}


def placed(count, nodes=NODES, others=(), **spec):
    """How many of so many equal pods each node gets."""
    scheduler = scheduler_of(nodes, "fifo-fair")
    for other in others:
        scheduler.see_pod(other, 0)
    for number in range(count):
        submit(scheduler, pod(f"p{number}", **spec))
    return Counter(placements(scheduler).values())


def term(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([term("zone", "NotIn", "1")], "c"),
        ([term("size", "NotIn", "4")], "bc"),
        ([term("size", "Exists")], "ab"),
        ([term("size", "DoesNotExist")], "c"),
        ([term("size", "Gt", "4")], "b"),
        ([term("size", "Lt", "16"), term("zone", "In", "2")], "ac"),
        ([{"matchFields": term("metadata.name", "In", "b")["matchExpressions"]}], "b"),
        ([{}], ""),
    ],
)
def test_node_affinity(terms, expected):
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}
    assert set(placed(30, affinity=affinity)) == set(expected)


@pytest.mark.parametrize(
    ("toleration", "is_placed"),
    [
        ({"key": "k", "value": "v"}, True),
        ({"key": "k", "value": "w"}, False),
        ({"operator": "Exists"}, True),
        ({"key": "j", "operator": "Exists"}, False),
        ({"key": "k", "operator": "Exists", "effect": "NoSchedule"}, False),
    ],
)
def test_a_taint_needs_its_toleration(toleration, is_placed):
    tainted = node("a", taints=[{"key": "k", "value": "v", "effect": "NoExecute"}])
    assert bool(placed(1, [tainted], tolerations=[toleration])) == is_placed


def test_preferences_hold_until_the_preferred_nodes_are_full():
    nodes = [*NODES[:2], node("soft", taints=[{"key": "k", "effect": "PreferNoSchedule"}])]
    liked = [{"weight": 5, "preference": term("host", "In", "b")}]
    affinity = {"nodeAffinity": {REQUIRED.replace("required", "preferred"): liked}}
    assert placed(9, nodes, affinity=affinity) == {"b": 8, "a": 1}
    assert placed(17, nodes, affinity=affinity) == {"b": 8, "a": 8, "soft": 1}


def test_every_resource_is_counted():
    assert placed(30) == {"a": 8, "b": 8, "c": 3}
    assert placed(30, cpu=0, memory=50) == {"a": 2, "b": 2, "c": 2}
    assert placed(30, containers=[asking(gpu=1)]) == {"b": 2}
    assert placed(30, containers=[{"ports": [{"hostPort": 80}]}]) == {"a": 1, "b": 1, "c": 1}


def test_what_cannot_run_is_not_bound():
    assert not placed(1, [node("down", ready="Unknown")])
    assert not placed(1, schedulingGates=[{"name": "quota"}])
    assert not placed(1, resourceClaims=[{"name": "gpu"}])


def test_a_pod_needs_the_most_that_its_containers_need_at_one_time():
    sidecar = {**asking(cpu="100m", memory="1Ki"), "restartPolicy": "Always"}
    made = pod(
        "p",
        initContainers=[sidecar, asking(cpu=2)],
        containers=[asking(cpu=0.5, memory="1k"), asking(cpu=1, memory="1e3")],
        overhead={"cpu": "10m"},
    )
    assert made.size == (2110, 3024)
    assert pod("p", **asking(cpu=3), memory=7).size == (3000, 7)


def test_rules_between_pods_count_those_placed_in_the_same_round():
    rule = {REQUIRED: [{"topologyKey": "zone", "labelSelector": APP}]}
    own = APP["matchLabels"]
    apart = placed(5, labels=own, affinity={"podAntiAffinity": rule})
    assert (apart["a"] + apart["b"], apart["c"]) == (1, 1)
    assert set(placed(30, labels=own, affinity={"podAffinity": rule})) in ({"a", "b"}, {"c"})
    assert not placed(1, affinity={"podAffinity": rule})
    spread = {**rule[REQUIRED][0], "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    even = placed(30, labels=own, topologySpreadConstraints=[spread])
    assert (even["a"] + even["b"], even["c"]) == (4, 3)


@pytest.mark.parametrize(
    ("scope", "labels", "expected"),
    [
        ({}, {"app": "x"}, "abc"),
        ({"namespaces": ["ns"]}, {"app": "x"}, "c"),
        ({"namespaceSelector": {}}, {"app": "x"}, "c"),
        ({"namespaceSelector": {}}, {"app": "y"}, "abc"),
    ],
)
def test_the_anti_affinity_of_another_scheduler_s_pod_keeps_ours_away(scope, labels, expected):
    rule = {"podAntiAffinity": {REQUIRED: [{"topologyKey": "zone", "labelSelector": APP, **scope}]}}
    other = pod("other", namespace="theirs", schedulerName="theirs", nodeName="a", affinity=rule)
    assert set(placed(30, others=[other], labels=labels)) == set(expected)
