from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.report.traces import early, original
from tests.sim.graphs import clusters, graph, plan_of, plans, slots, split, streaming, workflows
from wfxform.model.trace import Span
from wfxform.report.critical_path import Stage, critical_path, stages
from wfxform.report.runs import Run
from wfxform.sim.dag import simulate


def path(trace):
    steps = critical_path(Run("run", trace))
    return [(trace.spans[s.span].task, s.start_s, s.end_s, s.waited_s) for s in steps]


def test_the_path_follows_the_parent_that_ended_last_and_counts_the_wait_for_a_slot():
    assert path(original()) == [("a1", 2, 4, 2), ("merge", 4, 10, 0), ("plot", 10, 11, 0)]


def test_work_that_overlapped_a_producer_is_off_the_path():
    assert path(early()) == [
        ("a1", 2, 4, 2),
        ("merge.start", 4, 7.5, 0),
        ("merge", 7.5, 8, 0),
        ("plot", 8, 9, 0),
    ]
    run = Run("run", early())
    assert stages(run, critical_path(run))[1] == Stage("merge", 1, 4, 0)


def test_an_early_run_that_falls_behind_takes_the_last_producer_off_the_path():
    spans = list(early().spans)
    spans[2] = Span("merge.start", "m", 0, 7.5, role="start", reducer="merge", blocked=((1, 2.5),))
    assert path(early(spans=tuple(spans)))[:2] == [("a0", 0, 2, 0), ("merge.start", 2.5, 7.5, 0.5)]


def test_the_producer_of_a_stream_is_on_the_path_until_its_reader_last_waited_for_it():
    plan = plan_of(streaming(split("b", {"a": 0.0}), reading=(0, 0.125, 1), writing=(0, 0.75)))
    trace = simulate(graph({"a": 8.0, "b": 4.0}, {"b": "a"}), slots(2), plan=plan)
    assert path(trace)[:2] == [("a", 0, 6, 0), ("b.start", 6, 9.5, 0)]


def test_a_failed_attempt_is_on_the_path_of_its_retry():
    spans = (Span("a", "a", 0, 1, status=1), Span("a", "a", 1.5, 3, attempt=2))
    assert path(original(spans=spans, parents={"a": ()})) == [("a", 0, 1, 0), ("a", 1.5, 3, 0.5)]


def test_coarse_clocks_and_cycles_still_give_a_path_as_long_as_the_makespan():
    spans = (Span("a", "a", 0, 2.5), Span("b", "b", 2, 3))
    trace = original(spans=spans, parents={"a": ("b",), "b": ("a",)})
    assert path(trace) == [("a", 0, 2, 0), ("b", 2, 3, 0)]


def test_a_record_without_edges_has_no_path():
    assert critical_path(Run("run", original(), has_edges=False)) == []


def test_a_chain_deeper_than_the_stack_is_followed():
    tasks = [f"t{number}" for number in range(3000)]
    chain = graph(dict.fromkeys(tasks, 1), {b: [a] for a, b in pairwise(tasks)})
    assert [step[0] for step in path(simulate(chain, slots(1)))] == tasks


@given(workflows(), clusters(), st.data())
def test_steps_are_real_work_and_fill_the_makespan_with_their_waits(workflow, cluster, data):
    trace = simulate(workflow, cluster, plan=data.draw(plans(workflow)))
    now_s = 0
    for step in critical_path(Run("run", trace)):
        assert step.waited_s >= 0
        assert step.start_s == pytest.approx(now_s + step.waited_s)
        assert step.start_s == step.end_s or any(
            since <= step.start_s < step.end_s <= until
            for since, until in trace.spans[step.span].working()
        )
        now_s = step.end_s
    assert now_s == trace.makespan_s


@given(workflows(demands=False))
def test_with_slots_to_spare_nothing_on_the_path_waits(workflow):
    assert sum(waited_s for *_, waited_s in path(simulate(workflow, slots(30)))) == 0
