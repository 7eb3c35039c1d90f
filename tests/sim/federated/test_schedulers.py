from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sim.dag_jobs import job, streams
from wfxform.scheduling.validity import violations
from wfxform.sim.federated.numbering import AGEING_S
from wfxform.sim.federated.records import Federation, Foresight
from wfxform.sim.federated.strategies import STRATEGIES, schedule

ONE_WORKER = Federation(1, 1, 1, message_s=0)


def completions(*arguments, **options):
    return [round(time_s, 6) for time_s in schedule(*arguments, **options).completed_s]


def test_refused_task_returns_with_fresh_state_and_takes_a_free_worker():
    # The first master borrows one of the second's two workers, which the second cannot know.
    jobs = [job([10] * 3), job([1, 1], arrival_s=1)]
    ledger = schedule(jobs, Federation(2, 1, 4), "fedsort")
    assert (ledger.repartitions, ledger.inconsistencies) == (1, 1)
    assert ledger.completed_s == pytest.approx([10.0015, 3.003])


def test_master_learns_of_another_masters_completion_only_from_the_heartbeat():
    jobs = [job([10, 10]), job([1], arrival_s=1)]
    assert completions(jobs, Federation(2, 1, 2), "megha") == [10.0015, 31.002]
    assert completions(jobs, Federation(2, 1, 2, heartbeat_s=4), "megha") == [10.0015, 13.002]
    assert completions(jobs, Federation(2, 1, 2), "centralized") == [10.0015, 11.003]


def test_own_partitions_in_every_cluster_come_before_borrowing():
    for strategy in "megha", "fedsort":
        assert schedule([job([5] * 6)], Federation(2, 3, 12), strategy).repartitions == 0
        assert schedule([job([5] * 8)], Federation(2, 3, 12), strategy).repartitions == 2


def test_fedsort_sends_one_request_a_cluster_and_megha_one_a_task():
    jobs, federation = [job([5] * 8)], Federation(1, 2, 8)
    assert [schedule(jobs, federation, name).requests for name in ("fedsort", "megha")] == [2, 8]


def test_each_order_favours_its_own_job():
    jobs = [job([4, 4], [(), (0,)]), job([3], arrival_s=1), job([1], arrival_s=2)]
    assert completions(jobs, ONE_WORKER, "megha") == [12, 7, 8]
    assert completions(jobs, ONE_WORKER, "fedsort") == [8, 11, 12]
    assert completions(jobs, ONE_WORKER, "critical") == [12, 8, 5]
    assert completions(jobs, ONE_WORKER, "fewest-tasks") == [12, 7, 8]


def test_fewest_tasks_first_goes_by_no_duration():
    jobs = [job([5]), job([1, 1], arrival_s=1), job([100], arrival_s=2)]
    assert completions(jobs, ONE_WORKER, "fewest-tasks") == [5, 107, 105]


@settings(max_examples=20)
@given(st.integers(1, 5), st.integers(40, 90))
def test_large_job_is_passed_only_by_the_arrivals_of_a_limited_time(doublings, gap_s):
    overload = [job([100], arrival_s=gap_s * n) for n in range(1, 200)]
    jobs = [job([100]), job([1] * 2**doublings, arrival_s=1), *overload]
    _, large_s, *small_s = completions(jobs, ONE_WORKER, "fewest-tasks")
    passed = [
        one.arrival_s for one, end_s in zip(overload, small_s, strict=True) if end_s < large_s
    ]
    assert max(passed) == pytest.approx(AGEING_S * doublings, abs=gap_s)


def mean_completions_s(jobs):
    return [fmean(completions(jobs, ONE_WORKER, name)) for name in ("megha", "fedsort")]


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_fedsort_gains_on_jobs_of_one_depth_since_megha_ends_them_all_in_its_last_pass(depth):
    chain = job([1] * depth, [(), *((task,) for task in range(depth - 1))])
    assert mean_completions_s([chain] * 9) == [9 * (depth - 1) + 5, 5 * depth]


def test_fedsort_loses_where_megha_lets_shallow_jobs_pass_deep_ones():
    deep = job([1] * 5, [(), (0,), (1,), (2,), (3,)])
    assert mean_completions_s([deep, job([1]), job([1]), job([1])]) == [4.25, 6.5]


def test_reducer_does_its_early_share_while_its_last_parent_runs():
    jobs, two = [job([2, 20, 8], [(), (), (0, 1)])], Federation(1, 1, 2, message_s=0)
    ledger = schedule(jobs, two, "critical", Foresight(early_share=0.5))
    assert (ledger.start_s[2], ledger.completed_s) == (16, [24])
    assert completions(jobs, two, "critical", Foresight(early_share=0)) == [28]
    assert completions(jobs, ONE_WORKER, "critical", Foresight(early_share=1)) == [30]


def test_sparrow_binds_late_so_a_task_takes_the_first_probed_worker_to_free_up():
    jobs = [job([100, 5]), job([1], arrival_s=1)]
    assert completions(jobs, Federation(1, 1, 2, message_s=0), "sparrow") == [100, 6]
    assert completions([job([1])], Federation(1, 1, 9), "sparrow") == [1.002]


def test_quiet_years_cost_no_heartbeats():
    jobs = [job([1e9]), job([1], arrival_s=1e11)]
    assert completions(jobs, Federation(2, 2, 4, heartbeat_s=0.001), "megha")[0] == 1e9 + 0.0015


@settings(max_examples=120)
@given(
    streams(),
    st.integers(1, 3),
    st.integers(1, 3),
    st.integers(0, 5),
    st.sampled_from([0, 0.0005, 3]),
    st.sampled_from([0, 2]),
)
def test_every_task_runs_once_after_its_parents_on_a_worker_of_its_own(
    jobs, masters, clusters, spare, message_s, noise
):
    federation = Federation(masters, clusters, clusters + spare, message_s)
    for strategy in STRATEGIES:
        ledger = schedule(jobs, federation, strategy, Foresight(0.5, noise))
        trace = ledger.trace("w", strategy)
        assert not violations(trace)
        for one, completed_s in zip(jobs, ledger.completed_s, strict=True):
            spans = [span for span in trace.spans if span.task.startswith(f"{one.name}/")]
            assert sum(span.busy_s for span in spans) == pytest.approx(sum(one.durations_s))
            assert min(span.start_s for span in spans) >= one.arrival_s
            assert completed_s == pytest.approx(max(span.end_s for span in spans) + message_s)
        if masters == 1 or strategy == "centralized":
            assert ledger.inconsistencies == ledger.repartitions == 0
