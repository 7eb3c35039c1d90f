import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.sim.graphs import (
    checked,
    clusters,
    graph,
    plan_of,
    plans,
    slots,
    split,
    streaming,
    times,
    workflows,
)
from wfxform.model.cluster import Overheads

PAIR = plan_of(streaming(split("b", {"a": 0.0})))
CHAIN = plan_of(*PAIR.splits, streaming(split("c", {"b": 0.0})))


def chain(*runtimes_s):
    return graph(dict(zip("abc", runtimes_s, strict=False)), {"b": "a", "c": "b"})


@pytest.mark.parametrize("early_slot", ["lent", "held", "deferred"])
@pytest.mark.parametrize("runtimes_s", [(8, 4, 2), (2, 8, 4), (4, 2, 8)])
def test_with_a_slot_each_a_chain_takes_as_long_as_its_slowest_task(early_slot, runtimes_s):
    trace = checked(chain(*runtimes_s), slots(4, early_slot=early_slot), plan=CHAIN)
    assert (trace.makespan_s, trace.adopted) == (8, ["b", "c"])


def test_one_slot_gains_nothing():
    assert checked(chain(8, 4), slots(1), plan=PAIR).makespan_s == 12


def test_work_after_the_end_of_the_stream_is_not_gained():
    sorter = plan_of(streaming(split("b", {"a": 0.0}), reading=(0, 0.125, 0.25)))
    assert checked(chain(8, 4), slots(2), plan=sorter).makespan_s == 8 + 3


def test_a_producer_that_writes_late_holds_its_reader_back():
    late = plan_of(streaming(split("b", {"a": 0.0}), writing=(0.75, 0.875)))
    assert checked(chain(8, 4), slots(2), plan=late).makespan_s == 6 + 4


def test_a_reader_that_has_caught_up_gets_its_slot_back_after_every_ready_task():
    workflow = graph({"a": 8.0, "b": 2.0, "x": 4.0, "y": 1.0}, {"b": "a"})
    trace = checked(workflow, slots(2), plan=PAIR)
    assert [times(trace)[task] for task in "xy"] == [(0, 4), (4, 5)]
    assert trace.makespan_s == 8


def test_the_release_gives_a_reader_its_slot_back_before_ready_tasks():
    workflow = graph({"a": 8.0, "b": 2.0, "x": 9.0, "y": 1.0}, {"b": "a"})
    spans = times(checked(workflow, slots(2), plan=PAIR))
    assert (spans["b"][1], spans["y"]) == (10, (9, 10))


def test_each_byte_of_a_stream_costs_its_reader():
    costly = plan_of(streaming(split("b", {"a": 0.0}), size_bytes=100))
    cluster = slots(2, overheads=Overheads(stream_s_per_byte=0.06))
    assert checked(chain(8, 4), cluster, plan=costly).makespan_s == 10


@pytest.mark.parametrize(("runtimes_s", "makespan_s"), [((8, 4), 8 + 1.5), ((4, 8), 8)])
def test_the_last_batch_and_the_check_follow_the_producer_unless_the_reader_is_behind(
    runtimes_s, makespan_s
):
    batched = plan_of(streaming(split("b", {"a": 0.0}), batch_s=1))
    cluster = slots(2, overheads=Overheads(stream_end_s=0.5))
    assert checked(chain(*runtimes_s), cluster, plan=batched).makespan_s == makespan_s


def test_a_batch_longer_than_the_reader_leaves_nothing_to_gain():
    batched = plan_of(streaming(split("b", {"a": 0.0}), batch_s=100))
    assert checked(chain(8, 4), slots(2), plan=batched).makespan_s == 12


@settings(max_examples=150)
@given(workflows(), clusters(), st.sampled_from([0.0, 0.3]), st.data())
def test_no_plan_with_streams_deadlocks_or_ends_a_reader_before_its_producers(
    workflow, cluster, noise, data
):
    plan = data.draw(plans(workflow))
    plan = replace(plan, splits=tuple(map(streaming, plan.splits)))
    trace = checked(workflow, cluster, plan=plan, noise=noise)
    spans = times(trace)
    for one in (one for one in plan.splits if one.reducer in trace.adopted):
        assert all(spans[one.start_id][1] >= spans[s.producer][1] for s in one.streams)
