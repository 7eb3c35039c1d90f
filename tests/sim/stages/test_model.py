import math
import random
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sim.dag_jobs import graphs, job, streams
from wfxform.scheduling.validity import violations
from wfxform.sim.stages import network
from wfxform.sim.stages.heuristics import default, delaystage, johnson
from wfxform.sim.stages.job_groups import group_of
from wfxform.sim.stages.model import COMPUTE, FETCH, follow
from wfxform.sim.stages.records import JobGroup, StageCluster, StagePlan
from wfxform.sim.stages.tracing import trace_of


def linear(pairs, parents=None):
    fetch_s, compute_s = zip(*pairs, strict=True)
    work_s = [4 * time_s for time_s in compute_s]
    return JobGroup(4, fetch_s, work_s, [4] * len(pairs), parents or [()] * len(pairs))


def makespan_s(group, planner):
    return follow(group, planner(group)).makespan_s


def brute_force_s(pairs, parents):
    """The best over all orders on the network and on the processors, each taken separately."""
    best_s, orders = math.inf, list(permutations(range(len(pairs))))
    orders = [o for o in orders if all(o.index(p) < o.index(s) for s in o for p in parents[s])]
    for fetches in orders:
        for computes in orders:
            ends, free_s, queues, moved = ({}, {}), [0, 0], [list(fetches), list(computes)], True
            while moved:
                moved = False
                for phase, queue in enumerate(queues):
                    needs = queue and (queue[:1] if phase else parents[queue[0]])
                    if queue and all(need in ends[1 - phase] for need in needs):
                        stage, moved = queue.pop(0), True
                        begin_s = max([free_s[phase], *(ends[1 - phase][need] for need in needs)])
                        free_s[phase] = ends[phase][stage] = begin_s + pairs[stage][phase]
            if not queues[1]:
                best_s = min(best_s, free_s[1])
    return best_s


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=4))
def test_johnson_is_optimal_for_independent_stages(pairs):
    best_s = brute_force_s(pairs, [()] * len(pairs))
    assert makespan_s(linear(pairs), johnson) == pytest.approx(best_s)
    assert makespan_s(linear(pairs), delaystage) >= best_s - 1e-9


@settings(max_examples=60)
@given(graphs(most=5).filter(lambda parents: sum(map(len, parents)) >= len(parents) - 3))
def test_johnson_is_within_three_halves_on_unit_graphs(parents):
    pairs = [(1, 1)] * len(parents)
    assert 1 <= makespan_s(linear(pairs, parents), johnson) / brute_force_s(pairs, parents) <= 1.5


def test_contenders_share_equally_and_a_delay_interleaves_them():
    timetable = follow(group := linear([(1, 4), (3, 1)]), default(group))
    assert timetable.ends_s == ([2, 4], [7, 6])
    twins = linear([(2, 2), (2, 2)])
    assert [makespan_s(twins, one) for one in (default, johnson, delaystage)] == [8, 6, 6]


def test_what_a_narrow_stage_leaves_goes_to_a_wide_one():
    group = JobGroup(4, [0, 0], [2, 14], [1, 4], [(), ()])
    assert follow(group, default(group)).ends_s[COMPUTE] == [2, 4]
    assert follow(group, StagePlan([1, 2], [0, 0], [0, 0], [0, 0])).ends_s[COMPUTE] == [2, 7]


def test_stage_joins_a_busy_resource_when_its_patience_ends():
    plan = StagePlan([4, 4], [1, 0], [math.inf, 3], [0, 0])
    timetable = follow(linear([(10, 0), (1, 0)]), plan)
    assert (timetable.begins_s[FETCH], timetable.ends_s[FETCH]) == ([0, 3], [11, 5])


def test_stage_fetches_its_parents_share_of_the_jobs_volume():
    fork = job([8, 2, 2], [(), (0,), (0,)], instances=[1, 2, 100])
    group = group_of([fork], StageCluster(processors=4, fetch_ratio=2))
    assert (group.work_s, group.widths, group.fetch_s) == ([8, 4, 8], [1, 2, 4], [5, 2.5, 2.5])


def stepped_ends_s(amounts, limits, size, begins_s):
    """Equal sharing worked out afresh at every change, without odometers."""
    left, ends_s, now_s = dict(enumerate(amounts)), [0.0] * len(amounts), 0.0
    while left:
        active = sorted((user for user in left if begins_s[user] <= now_s), key=limits.__getitem__)
        rates, spare = {}, size
        for place, user in enumerate(active):
            rates[user] = min(limits[user], spare / (len(active) - place))
            spare -= rates[user]
        later_s = [begins_s[user] for user in left if user not in rates]
        next_s = min([*later_s, *(now_s + left[user] / rate for user, rate in rates.items())])
        for user, rate in rates.items():
            left[user] -= rate * (next_s - now_s)
            if left[user] < 1e-9:
                ends_s[user] = next_s
                del left[user]
        now_s = next_s
    return ends_s


@settings(max_examples=80)
@given(streams(), st.sampled_from(["linear", "saturating"]), st.sampled_from([0, 0.5, 2]))
def test_any_plan_keeps_precedence_and_equal_shares(jobs, speed_up, ratio):
    group = group_of(jobs, StageCluster(processors=4, speed_up=speed_up, fetch_ratio=ratio))
    actions = np.random.default_rng(len(group)).normal(0, 1.5, (len(group), network.ACTIONS))
    for plan in default(group), johnson(group), network.plan_from(group, actions):
        timetable = follow(group, plan)
        assert not violations(trace_of([(jobs, timetable)], "w", "s"))
        assert timetable.makespan_s >= group.bound_s - 1e-9
        resources = (group.fetch_s, [1] * len(group), 1), (group.work_s, plan.limits, 4)
        for phase, resource in enumerate(resources):
            expected_s = stepped_ends_s(*resource, timetable.begins_s[phase])
            assert timetable.ends_s[phase] == pytest.approx(expected_s, abs=1e-6)


def test_delaystage_is_never_behind_the_default():
    chance = random.Random(0)
    for _ in range(20):
        group = linear([(chance.uniform(0, 9), chance.uniform(0, 9)) for _ in range(5)])
        assert makespan_s(group, delaystage) <= makespan_s(group, default)
