import pytest
from msgspec.structs import replace

from tests.sim.graphs import checked, graph, plan_of, slots, split, times
from wfxform.model.cluster import Cluster, Overheads, equal_machines
from wfxform.model.errors import BadInput
from wfxform.sim.dag import bound_s, ceiling_s, simulate

GATHER = graph({"a": 2.0, "b": 10.0, "r": 6.0}, {"r": ["a", "b"]})
HALVES = plan_of(split("r", {"a": 0.0, "b": 0.5}))


def span_of(trace, task):
    return next(span for span in trace.spans if span.task == task)


def test_the_work_before_the_last_touch_is_gained():
    trace = checked(GATHER, slots(2), plan=HALVES)
    assert checked(GATHER, slots(2)).makespan_s == 16
    assert (trace.makespan_s, trace.adopted) == (13, ["r"])
    assert span_of(trace, "r.start").blocked == ((0, 2), (5, 10))
    assert span_of(trace, "r").blocked == ((10, 13),)
    assert trace.parents["r.release.a"] == ("a",)


def test_the_reverse_read_order_gains_nothing():
    reverse = plan_of(split("r", {"b": 0.0, "a": 0.5}))
    assert checked(GATHER, slots(2), plan=reverse).makespan_s == 16


def test_a_resumed_run_goes_before_ready_tasks_and_priorities_order_those():
    workflow = graph({"x": 1.0, "b": 1.0, "a": 1.0, "r": 4.0}, {"r": ["a", "b"]})
    plan = plan_of(split("r", {"a": 0.0, "b": 0.5}), a=2, b=1)
    spans = times(checked(workflow, slots(1), plan=plan))
    assert [spans[task] for task in "abrx"] == [(0, 1), (3, 4), (4, 6), (6, 7)]


def test_the_finish_releases_what_has_no_release():
    plan = plan_of(split("r", {"a": 0.0, "b": 0.5}, unreleased=["a"]))
    assert checked(GATHER, slots(2), plan=plan).makespan_s == 16


def test_a_start_that_has_not_begun_when_its_finish_is_ready_is_skipped():
    trace = checked(GATHER, slots(2), plan=plan_of(split("r", {"a": 0.0}, after=["b"])))
    assert (trace.makespan_s, trace.adopted) == (16, [])
    assert "r.start" not in times(trace)


def test_releases_pay_the_engines_latency():
    trace = checked(GATHER, slots(2, latency_s=1.0), plan=HALVES)
    assert times(trace)["a"] == (1, 3)
    assert span_of(trace, "r.start").blocked == ((1, 4), (7, 12))
    assert trace.makespan_s == 15


def test_overheads_lengthen_the_split():
    overheads = Overheads(start_s=3.0, release_s=0.25, finish_s=0.5, gate_slowdown=2.0)
    trace = checked(GATHER, slots(3, overheads=overheads), plan=HALVES)
    assert span_of(trace, "r.start").blocked == ((9, 10),)
    assert trace.makespan_s == 10 + 6 + 0.5


def test_the_finish_copies_what_the_early_run_printed():
    printing = plan_of(replace(HALVES.splits[0], stdout_bytes=100))
    cluster = slots(3, overheads=Overheads(stdout_s_per_byte=0.01))
    quiet_s = checked(GATHER, cluster, plan=HALVES).makespan_s
    assert checked(GATHER, cluster, plan=printing).makespan_s == quiet_s + 1


@pytest.mark.parametrize("parts", [2, 40])
def test_each_release_costs_slot_time(parts):
    names = [f"p{number}" for number in range(parts)]
    workflow = graph(dict.fromkeys([*names, "r"], 1.0), {"r": names})
    plan = plan_of(split("r", {name: at / parts for at, name in enumerate(names)}))
    trace = checked(workflow, slots(1, overheads=Overheads(handover_s=0.25)), plan=plan)
    assert trace.adopted == ["r"]
    assert trace.makespan_s == pytest.approx(parts + 1 + 0.25 * parts)


def test_a_held_start_ranks_below_ready_producers():
    trace = checked(GATHER, slots(2, early_slot="held"), plan=HALVES)
    assert times(trace)["r.start"] == (2, 13)
    assert (trace.adopted, trace.lends_slots) == (["r"], False)


LATE_PRODUCERS = graph({"p": 1.0, "a": 2.0, "b": 10.0, "r": 6.0}, {"a": "p", "b": "p", "r": "ab"})


@pytest.mark.parametrize(
    ("early_slot", "b_begins", "makespan_s"),
    [("lent", 1, 14), ("held", 3, 16), ("deferred", 1, 14)],
)
def test_a_held_slot_is_lost_to_producers_unless_the_start_is_deferred(
    early_slot, b_begins, makespan_s
):
    trace = checked(LATE_PRODUCERS, slots(2, early_slot=early_slot), plan=HALVES)
    assert (times(trace)["b"][0], trace.makespan_s, trace.adopted) == (b_begins, makespan_s, ["r"])


@pytest.mark.parametrize(("latency_s", "dispatch_s"), [(0, 0), (1, 0), (0, 1), (1, 2)])
def test_a_deferred_start_begins_a_whole_delay_after_its_last_producer(latency_s, dispatch_s):
    cluster = slots(3, early_slot="deferred", latency_s=latency_s, dispatch_s=dispatch_s)
    began = times(checked(LATE_PRODUCERS, cluster, plan=HALVES))
    assert began["r.start"][0] - began["b"][0] == latency_s + dispatch_s


@pytest.mark.parametrize(
    ("latency_s", "dispatch_s", "apart_s"), [(0, 0.3, 1), (0.1, 0.9, 1), (1.5, 0, 2), (0, 0, 0)]
)
def test_a_deferred_start_follows_its_last_producer_by_whole_intervals(
    latency_s, dispatch_s, apart_s
):
    delays = {"latency_s": latency_s, "dispatch_s": dispatch_s, "interval_s": 1}
    began = times(checked(LATE_PRODUCERS, slots(3, early_slot="deferred", **delays), plan=HALVES))
    assert began["r.start"][0] - began["b"][0] == pytest.approx(apart_s)


@pytest.mark.parametrize(("early_slot", "delay_s"), [("held", 2), ("deferred", 0)])
def test_a_release_in_its_producers_job_pays_no_latency(early_slot, delay_s):
    trace = checked(GATHER, slots(4, early_slot=early_slot, latency_s=2), plan=HALVES)
    ends = {span.task: span.end_s for span in trace.spans}
    releases = [span for span in trace.spans if span.role == "release"]
    assert {span.end_s - ends[trace.parents[span.task][0]] for span in releases} == {delay_s}


def test_an_early_run_that_holds_the_only_slot_steps_aside():
    plan = plan_of(*HALVES.splits, a=-1, b=-1)
    trace = checked(GATHER, slots(1, early_slot="held"), plan=plan)
    assert (trace.makespan_s, trace.adopted) == (18, [])
    assert "in the way" in trace.early_runs[0].reason


def test_an_early_run_that_waits_too_long_steps_aside():
    trace = checked(GATHER, slots(2, overheads=Overheads(wait_limit_s=4)), plan=HALVES)
    assert times(trace)["r.start"] == (0, 9)
    assert (trace.makespan_s, trace.adopted) == (16, [])


def test_starts_over_the_limit_wait_for_a_live_run_to_end():
    workflow = graph({"a": 1.0, "b": 9.0, "r1": 2.0, "r2": 2.0}, {"r1": ["a"], "r2": ["b"]})
    plan = plan_of(split("r1", {"a": 0.5}), split("r2", {"b": 0.5}))
    trace = checked(workflow, slots(4, overheads=Overheads(live_runs=1)), plan=plan)
    assert times(trace)["r2.start"] == (2, 10)


@pytest.mark.parametrize("early_slot", ["lent", "held", "deferred"])
@pytest.mark.parametrize("count", [1, 2])
def test_two_reducers_complete_on_few_slots(early_slot, count):
    runtimes = dict.fromkeys(["a", "b", "c", "d", "r1", "r2"], 1.0)
    workflow = graph(runtimes, {"r1": ["a", "b"], "r2": ["c", "d"]})
    plan = plan_of(split("r1", {"a": 0, "b": 0.5}), split("r2", {"c": 0, "d": 0.5}))
    assert checked(workflow, slots(count, early_slot=early_slot), plan=plan).makespan_s <= 6


def test_the_bound_ignores_what_the_plan_and_the_engine_lose():
    coarse = plan_of(split("r", {"a": 0.0, "b": 0.5}, after=["b"], unreleased=["a", "b"]))
    cluster = slots(2, early_slot="held", overheads=Overheads(1.0, 1.0, 1.0, 2.0))
    assert bound_s(GATHER, cluster, coarse) == 13


def test_the_ceiling_drops_the_reducers_reading_too():
    workflow = graph({"a": 2.0, "r": 6.0, "z": 1.0}, {"r": ["a"], "z": ["r"]}, size_bytes=10)
    assert ceiling_s(workflow, slots(1, bytes_per_s=5.0), ["r"]) == 2 + 0 + 3


def test_early_start_needs_a_shared_filesystem():
    with pytest.raises(BadInput, match="filesystem that the jobs share"):
        simulate(GATHER, Cluster(equal_machines(2), "link", 1e6), plan=HALVES)


def test_a_plan_for_another_workflow_is_refused():
    with pytest.raises(BadInput, match="names task q"):
        simulate(GATHER, slots(2), plan=plan_of(split("r", {"q": 0.5})))
