import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.sim.job_queue.jobs import NAMES, cases, log, played, policy, starts
from wfxform.model.batch import BACKFILLS, QueueRules, Site
from wfxform.sim.job_queue.generator import generate
from wfxform.sim.job_queue.io_aware import IoAware
from wfxform.sim.job_queue.learned.agent import JOB_FEATURES, scaled_s
from wfxform.sim.job_queue.learned.catalogue import CHOOSERS, untrained
from wfxform.sim.job_queue.learned.inspector import MOST_REJECTED_S, Inspector
from wfxform.sim.job_queue.model import schedule
from wfxform.sim.job_queue.observation import REJECTION_S

MODELS = "rlscheduler", "dras", "inspector"
RULES = [QueueRules(backfill) for backfill in BACKFILLS] + [
    QueueRules("easy", True),
    QueueRules("none", True),
]
HOUR_S = 3600


def erratic(model, rules, site, seed=0, base="sjf", **options):
    arrays = {k: 2 * v for k, v in untrained(model, np.random.default_rng(seed)).items()}
    if model == "inspector":
        return Inspector(arrays, rules, policy(base, site), **options)
    return CHOOSERS[model](arrays, rules, **options)


def narrowest_first(model, rules):
    """The real policy, but for a network that prefers the narrowest job."""
    agent = erratic(model, rules, None)
    agent.scores = lambda _, rows: -rows[:, 2]
    return agent


def inspector(rejects, rules=RULES[0], **options):
    arrays = dict(untrained("inspector", np.random.default_rng(0)))
    arrays["actor.3.bias"] = np.float32([0, 100 if rejects else -100])
    return Inspector(arrays, rules, policy("fcfs", Site(8)), **options)


@pytest.mark.parametrize("rules", RULES[::2], ids=lambda rules: rules.name)
@pytest.mark.parametrize("model", MODELS)
def test_no_network_can_tell_how_long_a_job_will_run(model, rules):
    """Lengthen every job that ends after some moment: until then, not one input may differ."""
    jobs, site = generate(60, 16, load=2, seed=1).jobs, Site(16)

    def watch(jobs):
        agent, seen = erratic(model, rules, site), []
        rate = agent.rate
        agent.rate = lambda ask: seen.append((ask.now_s, agent.rows([ask]).tolist())) or rate(ask)
        return played(jobs, site, rules.backfill, agent, rules.preset), seen

    runs, seen = watch(jobs)
    moment_s = seen[len(seen) // 2][0] + 0.5
    longer = [
        replace(job, runtime_s=3 * job.runtime_s) if run.end_s > moment_s else job
        for job, run in zip(jobs, runs, strict=True)
    ]
    _, seen_then = watch(longer)
    before, before_then = ([one for one in own if one[0] < moment_s] for own in (seen, seen_then))
    assert len(before) > 5
    assert before == before_then
    assert seen != seen_then


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.name)
@pytest.mark.parametrize("model", ["rlscheduler", "dras"])
def test_job_that_the_network_always_passes_over_starts_once_patience_ends(model, rules):
    stream = [(0, 1, 900, 900)] * 6 + [(400 * n, 1, 900, 900) for n in range(1, 100)]
    jobs = log(*stream[:6], (1, 2, 100, 100), *stream[6:])

    def wait_s(patience_s):
        return starts(
            jobs, 2, rules.backfill, narrowest_first(model, rules), rules.preset, patience_s
        )[6]

    assert wait_s(HOUR_S) <= HOUR_S + 2 * 900
    assert wait_s("backlog") <= 6 * HOUR_S
    if rules.backfill != "conservative":  # Which gives every job a reservation anyway.
        assert wait_s(float("inf")) > 10 * HOUR_S


@settings(max_examples=40)
@given(cases(True), st.sampled_from(MODELS), st.integers(0, 9), st.sampled_from([0, 200, 900]))
def test_only_backfill_passes_an_overdue_job(case, model, seed, patience_s):
    jobs, site = case
    runs = played(jobs, site, "easy", erratic(model, RULES[0], site, seed), patience_s=patience_s)
    for at, older in enumerate(runs):
        for newer in runs[at + 1 :]:
            if older.request.submit_s + patience_s <= newer.start_s < older.start_s:
                assert newer.backfilled


def test_overdue_job_reserves_and_the_network_still_chooses_what_is_backfilled():
    jobs = log((0, 5, 100, 100), (1, 8, 10, 10), (2, 3, 90, 90), (2, 2, 90, 90))
    agent = narrowest_first("rlscheduler", RULES[0])
    assert starts(jobs, 8, "easy", agent, patience_s=0) == [0, 100, 110, 2]


def test_later_load_does_not_move_a_deadline():
    day_s = 24 * HOUR_S
    stream = [(n * HOUR_S, 1, 3 * HOUR_S, day_s) for n in range(1, 24 * 12)]
    jobs = log((0, 1, 2 * HOUR_S, day_s), (1, 2, 100, day_s), *stream)
    wait_s = starts(
        jobs, 2, "easy", narrowest_first("rlscheduler", RULES[0]), patience_s="backlog"
    )[1]
    assert 0 <= wait_s - (1.5 * day_s * day_s) ** 0.5 <= 3 * HOUR_S  # The backlog is 36 hours.


@pytest.mark.parametrize("backfill", BACKFILLS)
def test_inspector_that_rejects_everything_must_give_in(backfill):
    lone = log((0, 1, 10, 10))
    assert starts(lone, 8, backfill, inspector(True)) == [MOST_REJECTED_S]
    assert starts(lone, 8, backfill, inspector(True), patience_s=1) == [REJECTION_S]


@settings(max_examples=30)
@given(cases(overruns=True), st.sampled_from(NAMES), st.sampled_from(BACKFILLS))
def test_inspector_that_rejects_nothing_is_its_base(case, base, backfill):
    jobs, site = case
    agent = Inspector(inspector(False).arrays, QueueRules(backfill), policy(base, site))
    assert starts(jobs, site, backfill, agent) == starts(jobs, site, backfill, base)


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.name)
def test_rejected_job_is_passed_by_others_except_in_the_preset(rules):
    agent = inspector(False, rules)
    agent.rate = lambda ask: np.array([0.5, ask.jobs[0].procs == 4 and ask.now_s < 500])
    jobs = log((0, 4, 10, 10), (1, 1, 1000, 1000))
    first, second = starts(jobs, 8, rules.backfill, agent, rules.preset)
    assert 500 <= first <= 1001
    assert second == (first if rules.preset else 1)


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.name)
def test_rejection_holds_back_no_job_of_another_queue(rules):
    watched, other = {"queue": "long"}, {"queue": "short"}
    jobs = log((0, 1, 10, 10, watched), (0, 4, 50, 50, other), (0, 8, 9, 9, other))
    agent = inspector(True, rules, queues={"long"})
    first, *others = starts(jobs, 8, rules.backfill, agent, rules.preset)
    assert others == [0, 50]
    assert first >= MOST_REJECTED_S


@pytest.mark.parametrize(("preset", "first"), [(False, 3), (True, 2)])
def test_rlscheduler_backfills_by_score_except_in_the_preset(preset, first):
    jobs = log((0, 4, 100, 100), (0, 4, 10, 10), (1, 8, 10, 10), (2, 3, 50, 50), (3, 4, 50, 50))
    rules = QueueRules("easy", preset)
    agent = erratic("rlscheduler", rules, None)
    agent.scores = lambda _, rows: rows[:, 2]
    runs = schedule(jobs, Site(8), rules, agent)
    assert runs[2].request == jobs[first + 1].request


@pytest.mark.parametrize("preset", [False, True])
def test_rlscheduler_expects_of_a_job_what_its_users_ended_jobs_took(preset):
    quick, slow = {"user": "quick"}, {"user": "slow"}
    earlier = (0, 1, 70, 5000, quick), (0, 1, 970, 2000, quick), (0, 1, 4000, 5000, slow)
    waiting = [(4500, 1, 1, 5000, who) for who in (slow, quick, {"user": "new"}, {})]
    agent, asks = erratic("rlscheduler", QueueRules("easy", preset), None), []
    agent.rate = lambda ask: asks.append(ask) or np.zeros(len(ask.jobs))
    played(log(*earlier, *waiting, (4500, 1, 1, 600, slow)), 3, "easy", agent)
    ask = next(ask for ask in asks if ask.now_s == 4500)
    users_s = 100**0.7 * 1000**0.3
    alike_s = users_s if preset else 100**0.91 * users_s**0.09  # The same request took 70 s.
    expected_s = np.array([4000, alike_s - 30, 5000, 5000, 600])
    assert agent.rows([ask])[:, JOB_FEATURES] == pytest.approx(scaled_s(expected_s), abs=1e-5)


def test_dras_keeps_a_reservation_and_chooses_what_is_backfilled():
    jobs = log((0, 5, 100, 100), (1, 8, 10, 10), (1, 3, 50, 50), (1, 2, 50, 50), (60, 6, 500, 500))
    agent = erratic("dras", QueueRules(), None)
    # Level 1 likes 6 processors best and then 8; level 2 likes the narrowest.
    agent.scores = lambda _, rows: np.where(rows[:, -3] > 0, -rows[:, 2], -abs(rows[:, 3] - 3.3))
    runs = played(jobs, 8, "easy", agent)
    assert [run.start_s for run in runs] == [0, 100, 610, 1, 110]
    assert runs[3].backfilled


@settings(max_examples=40)
@given(cases(True), st.sampled_from(MODELS), st.sampled_from(RULES), st.integers(0, 9))
def test_whatever_the_weights_every_job_runs_once_and_within_capacity(case, model, rules, seed):
    jobs, site = case
    jobs = [replace(job, request=replace(job.request, io_mb_per_s=60.0)) for job in jobs]
    agent = erratic(model, rules, site, seed)
    agent = IoAware(agent, 100) if seed % 2 else agent
    runs = played(jobs, site, rules.backfill, agent, rules.preset, HOUR_S)
    assert [run.request.id for run in runs] == [job.request.id for job in jobs]
    for run in runs:
        beside = [other.request for other in runs if other.start_s <= run.start_s < other.end_s]
        assert sum(job.procs for job in beside) <= site.procs
