import random
import statistics

import pytest

from tests.sim.dag_jobs import job
from wfxform.model.dag_jobs import path_ends_s
from wfxform.sim.job_streams.workloads import (
    demand,
    drawn,
    invented_workflow,
    levelled_graph,
    poisson,
    synthesised,
)


def test_synthetic_graph_has_the_asked_size_and_critical_path():
    chance = random.Random(0)
    for size in range(1, 13):
        for levels in range(1, size + 1):
            depths = path_ends_s(levelled_graph(size, levels, chance), [1] * size)
            assert (len(depths), max(depths)) == (size, levels)


def test_invented_workflow_is_one_job_whose_levels_have_one_width_each():
    for seed in range(20):
        one = invented_workflow(30, random.Random(seed))
        levels = path_ends_s(one.parents, [1] * 30)
        assert 2 <= len(set(levels)) == len(set(zip(levels, one.instances, strict=True)))


def test_only_the_conditional_method_keeps_a_job_whose_graph_has_no_edges():
    jobs = [job([1, 2, 3]), *[job([4, 8])] * 100]
    always, sometimes = (
        synthesised(jobs, method, random.Random(0)) for method in ("unconditional", "conditional")
    )
    assert always[0] == sometimes[0] == jobs[0]
    assert {len(one.tasks) for one in always[1:]} == {10, 12}
    assert any(not any(one.parents) for one in always[1:])
    assert all(one == jobs[1] or any(one.parents) for one in sometimes[1:])
    assert jobs[1] in sometimes
    assert all(3 <= time_s <= 9 for one in always[1:] for time_s in one.durations_s)


def test_poisson_gaps_have_the_asked_mean_and_as_much_spread():
    arrivals_s = [one.arrival_s for one in poisson([job([1])] * 4000, 3, random.Random(0))]
    gaps_s = [arrivals_s[at + 1] - arrivals_s[at] for at in range(3999)]
    assert (statistics.mean(gaps_s), statistics.stdev(gaps_s)) == pytest.approx((3, 3), rel=0.06)


def test_demand_counts_running_tasks_and_a_chain_once():
    found = demand([job([2, 3, 1], [(), (0,), (0,)]), job([1], arrival_s=2.5)])
    assert found.curve == [(0, 1), (2, 2), (2.5, 3), (3, 2), (3.5, 1), (5, 0)]
    assert (found.peak_nodes, found.ideal_completion_s) == (3, 3)


def test_copies_of_a_job_have_names_of_their_own():
    assert [one.name for one in drawn([job([1])], 2, random.Random(0))] == ["j#1", "j#2"]
