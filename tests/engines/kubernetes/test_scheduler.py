"""The scheduler's decisions, with no cluster and no clock."""

from collections import Counter
from heapq import heappop, heappush
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engines.kubernetes.samples import node, on_node, placements, pod, scheduler_of, submit
from wfxform.engines.kubernetes.batches import PATIENCE_S
from wfxform.engines.kubernetes.journal import GraphChanged, PodEnded, Registered, Submitted
from wfxform.engines.kubernetes.messages import Edge, Vertex
from wfxform.engines.kubernetes.process_graph import process_children
from wfxform.engines.kubernetes.run import RegisteredRun
from wfxform.engines.kubernetes.scheduler import DOUBT_S, RECHECK_S
from wfxform.engines.kubernetes.task_usage import ending_of
from wfxform.model.cluster import Cluster, Machine
from wfxform.model.labels import Knowledge, Observation, observation
from wfxform.model.resources import Consumption, Speeds
from wfxform.model.workflow import Task, Workflow
from wfxform.scheduling.queues import LOOKAHEAD
from wfxform.scheduling.strategies import INFORMED
from wfxform.sim.dag.simulation import simulate

STRATEGIES = ["fifo", "rank-random", "rank_min-rr", "rank_max-fair", *INFORMED]
SIZES = st.tuples(st.sampled_from([0, 0.5, 1, 2, 3]), st.sampled_from([0, 30, 80]))
TASKS = st.tuples(SIZES, st.sampled_from("ABC"), st.sampled_from([{}, {"host": "n0"}]))


def chain(*names):
    vertices = [Vertex(uid, "PROCESS", name) for uid, name in enumerate(names)]
    return GraphChanged(vertices, [Edge(uid, uid, uid + 1) for uid in range(len(names) - 1)])


@settings(max_examples=150)
@given(
    st.sampled_from(STRATEGIES),
    st.lists(st.integers(1, 4), min_size=1, max_size=4),
    st.lists(TASKS, max_size=25),
    st.randoms(),
)
def test_no_node_is_overbooked_and_every_pod_that_can_fit_is_bound_once(
    strategy, cores, tasks, chance
):
    ends, room = [], {f"n{at}": count for at, count in enumerate(cores)}
    nodes = [node(name, count) for name, count in room.items()]
    scheduler = scheduler_of(nodes, strategy, on_end=ends.append)
    run = scheduler.runs["run"]
    run.record(chain(*"ABC"))
    scheduler.see_pod(pod("foreign", 0.5, 10, schedulerName="theirs", nodeName="n0"), 0)
    room["n0"] -= 0.5
    coming, running, bound, now_s = list(enumerate(tasks)), [], [], 0.0
    while True:
        for number, (size, process, selector) in coming[: (some := chance.randint(1, 6))]:
            submit(scheduler, pod(f"p{number}", *size, nodeSelector=selector), process, now_s)
        del coming[:some]
        made = scheduler.schedule(now_s)
        for binding in made:
            if chance.random() < 0.2 and now_s < 50:
                scheduler.undo(binding, 0)
                continue
            started = on_node(binding.waiting.pod, binding.node)
            assert started.spec.node_selector in ({}, {"host": binding.node})
            scheduler.see_pod(started, now_s)
            bound.append(started.metadata.name)
            heappush(running, (now_s + chance.randint(1, 9), bound[-1], started))
        for name, count in room.items():
            sizes = [each.size for *_, each in running if each.spec.node_name == name]
            assert sum(size[0] for size in sizes) <= count * 1000
            assert sum(size[1] for size in sizes) <= (90 if name == "n0" else 100)
        if not (running or coming or made):
            break
        now_s += 1
        while running and running[0][0] <= now_s:
            last = heappop(running)[2]
            scheduler.see_pod(on_node(last, last.spec.node_name, "Succeeded"), now_s)
            run.record(ending_of(ends.pop(), []))
    fitting = [
        f"p{number}"
        for number, ((cpu, _), _, selector) in enumerate(tasks)
        if cpu <= (room["n0"] if selector else max(room.values()))
    ]
    assert sorted(bound) == sorted(fitting)
    assert (run.strategy, len(run.trace().spans)) == (strategy, len(bound))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_pods_that_fit_nowhere_hold_up_no_others(strategy):
    scheduler = scheduler_of([node("a", 4)], strategy)
    scheduler.see_pod(pod("foreign", 3, schedulerName="theirs", nodeName="a"), 0)
    for number in range(2 * LOOKAHEAD):
        submit(scheduler, pod(f"wide-{number}", 2))
    submit(scheduler, pod("narrow"))
    assert placements(scheduler) == {"narrow": "a"}


def test_round_robin_goes_on_where_the_last_round_ended():
    scheduler, chosen = scheduler_of([node(name) for name in "abcde"], "fifo-roundrobin"), []
    for number in range(15):
        submit(scheduler, pod(f"p{number}"))
        chosen += placements(scheduler).values()
    assert (set(chosen), chosen) == (set("abcde"), chosen[:5] * 3)


def test_predictive_waits_for_a_fast_node_that_an_earlier_round_has_filled():
    speeds = {"fast": Speeds(4, 4, 4), "slow": Speeds(1, 1, 1)}
    history = [Observation("SHORT", 2.0, "fast"), Observation("LONG", 100.0, "fast")] * 5
    nodes = [node("fast", 1), node("slow", 1)]
    scheduler = scheduler_of(nodes, "predictive", Knowledge(speeds, history))
    submit(scheduler, pod("short"), "SHORT")
    assert placements(scheduler) == {"short": "fast"}
    submit(scheduler, pod("long"), "LONG", 1)
    assert placements(scheduler, 1) == {}
    assert placements(scheduler, 5000) == {"long": "slow"}  # The short one seems to hang.


@pytest.mark.parametrize(("strategy", "tolerance"), [("tarema", 1e-9), ("predictive", 0.1)])
def test_a_workflow_takes_as_long_as_in_the_simulator(strategy, tolerance):
    """Only `predictive` may differ, since the simulator also tells it how many tasks will come."""
    speeds, chance, tasks, parents = {"fast": 2.0, "middle": 1.0, "slow": 0.5}, Random(0), {}, {}
    sizes = [chance.uniform(1, 2) for _ in range(12)]
    for process, seconds, earlier in (("A", 2, ""), ("B", 9, "A"), ("C", 4, "B")):
        for sample, size in enumerate(sizes):
            name, used = f"{process}{sample}", Consumption(input_bytes=int(size * 1e9))
            tasks[name] = Task(name, process, runtime_s=seconds * size, consumption=used)
            parents[name] = (f"{earlier}{sample}",) if earlier else ()
    history = [observation(task, task.runtime_s, None) for task in tasks.values()]
    known = Knowledge({name: Speeds(s, s, s) for name, s in speeds.items()}, history)
    ends, running, now_s = [], [], 0.0
    scheduler = scheduler_of([node(name, 2) for name in speeds], strategy, known, ends.append)
    scheduler.runs["run"].record(chain(*"ABC"))
    ready = [task for task in tasks.values() if not parents[task.id]]
    for _ in tasks:
        for task in ready:
            size = task.consumption.input_bytes
            submit(scheduler, pod(task.id), task.name, now_s, input_bytes=size)
        for name, at in placements(scheduler, now_s).items():
            scheduler.see_pod(on_node(pod(name), at), now_s)
            heappush(running, (now_s + tasks[name].runtime_s / speeds[at], name, at))
        now_s, name, at = heappop(running)
        scheduler.see_pod(on_node(pod(name), at, "Succeeded"), now_s)
        scheduler.runs["run"].record(ending_of(ends.pop(), []))
        ready = [task for task in tasks.values() if name in parents[task.id]]
    cluster = Cluster(tuple(Machine(name, 2, speed=speed) for name, speed in speeds.items()))
    simulated = simulate(Workflow("samples", tasks, parents), cluster, strategy)
    assert now_s == pytest.approx(simulated.makespan_s, rel=tolerance)


def test_runs_share_the_cluster():
    scheduler = scheduler_of([node("a", 6)])
    other = scheduler.runs["other"] = RegisteredRun(
        Registered("other", "fifo", None), Knowledge(), id
    )
    for number in range(9):
        submit(scheduler, pod(f"r{number}"))
    for number in range(9):
        other.record(Submitted(number, f"o{number}", "STEP", str(number)))
        scheduler.see_pod(pod(f"o{number}", schedulerName="ours-other"), 0)
    assert Counter(name[0] for name in placements(scheduler)) == {"r": 3, "o": 3}


def test_a_batch_that_is_never_ended_is_let_go():
    scheduler = scheduler_of([node("a")])
    batches = scheduler.runs["run"].batches
    batches.start(0)
    batches.add("p", 0)
    submit(scheduler, pod("p"))
    assert placements(scheduler, PATIENCE_S - 1) == {}
    assert placements(scheduler, PATIENCE_S) == {"p": "a"}


def test_a_binding_in_doubt_keeps_its_room_and_is_made_again_unless_the_watch_tells():
    scheduler = scheduler_of([node("a", 2)])
    for name in ("told", "untold", "third"):
        submit(scheduler, pod(name))
    for binding in scheduler.schedule(0):
        scheduler.doubt(binding, 0)
    scheduler.see_pod(on_node(pod("told"), "a"), 1)
    assert placements(scheduler, DOUBT_S - 1) == {}
    assert len(placements(scheduler, DOUBT_S)) == 1
    assert scheduler.cluster.placed["told"][1] == "a"


@pytest.mark.parametrize("change", ["cordon", "foreign pod", "removal"])
def test_a_binding_is_not_sent_to_a_node_that_has_changed_meanwhile(change):
    scheduler = scheduler_of([node("a", 1)])
    submit(scheduler, pod("p"))
    [binding] = scheduler.schedule(0)
    assert scheduler.still_stands(binding)
    if change == "foreign pod":
        scheduler.see_pod(pod("foreign", schedulerName="theirs", nodeName="a"), 0)
    else:
        scheduler.cluster.nodes = {"a": node("a", unschedulable=True)} if change == "cordon" else {}
    assert not scheduler.still_stands(binding)
    scheduler.cluster.nodes["b"] = node("b")
    assert placements(scheduler) == {"p": "b"}


def test_a_pod_gets_another_event_only_when_the_reason_changes():
    scheduler = scheduler_of([node("a", 1)])
    submit(scheduler, pod("p", 2))
    assert [len(scheduler.explanations(n * RECHECK_S, 5)) for n in range(3)] == [0, 1, 0]
    scheduler.cluster.nodes["a"] = node("a", unschedulable=True)
    [(_, why)] = scheduler.explanations(3 * RECHECK_S, 5)
    assert why == "0/1 nodes are available: 1 cordoned."


def test_a_strategy_that_fails_leaves_no_pod_pending(monkeypatch, caplog):
    monkeypatch.setattr("wfxform.engines.kubernetes.pod_queue.informed_policy", None)
    scheduler = scheduler_of([node("a")], "tarema")
    submit(scheduler, pod("p"))
    assert placements(scheduler) | placements(scheduler) == {"p": "a"}
    assert "tarema failed" in caplog.text


def test_a_retry_is_an_attempt_at_the_task_that_failed_even_if_names_repeat():
    scheduler = scheduler_of([node("a")])
    run = scheduler.runs["run"]
    for name, status, is_retry in [("p", 0, False), ("q", 1, False), ("r", 0, True)]:
        submit(scheduler, on_node(pod(name), "a"), name="STEP (tag)", is_retry=is_retry)
        run.record(PodEnded(name, 1.0, status))
    first, second, retry = run.trace().spans
    assert (first.task != second.task == retry.task, retry.attempt) == (True, 2)
    assert run.trace().failed == ()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_any_graph_gives_processes_in_an_order_without_cycles(pairs):
    vertices = [Vertex(n, "PROCESS" if n % 3 else "OPERATOR", str(n)) for n in range(6)]
    children = process_children(vertices, [Edge(None, *pair) for pair in pairs])
    order = list(children)
    assert sorted(order) == list("1245")
    assert all(order.index(p) < order.index(c) for p in children for c in children[p])
    if all(a < b for a, b in pairs) and {(1, 3), (3, 5)} <= set(pairs):
        assert "5" in children["1"]
