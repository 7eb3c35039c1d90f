import pytest

from tests.sim.job_queue.jobs import GIB, log, nodes, played, starts
from wfxform.model.batch import BACKFILLS, NodeType, Site
from wfxform.sim.job_queue.io_aware import HOLD_S, IoAware
from wfxform.sim.job_queue.metrics import measure
from wfxform.sim.job_queue.observation import Policy

# Job 3 leaves job 1 its reservation, and takes the processor that job 2 will need.
PASSING = log((0, 3, 100, 100), (1, 2, 100, 100), (2, 4, 100, 100), (3, 1, 500, 500), (4, 1, 9, 9))


@pytest.mark.parametrize(
    ("backfill", "expected"),
    [
        ("none", [0, 100, 200, 300, 300]),
        ("easy", [0, 100, 503, 3, 100]),
        ("conservative", [0, 100, 200, 300, 4]),
        ("slurm", [0, 100, 200, 300, 4]),
    ],
)
def test_each_backfill_protects_whom_it_says(backfill, expected):
    assert starts(PASSING, 4, backfill) == expected


def test_slurms_backfill_lets_a_newcomer_take_a_reservation_that_conservative_keeps():
    jobs = log((0, 1, 100, 100), (1, 2, 100, 100), (2, 1, 1, 200), (3, 2, 50, 50))
    assert starts(jobs, 2, "conservative", "sjf") == [0, 100, 200, 201]
    assert starts(jobs, 2, "slurm", "sjf") == [0, 150, 250, 100]


@pytest.mark.parametrize(
    ("name", "order"),
    [("fcfs", "abcd"), ("sjf", "dcba"), ("f1", "abcd"), ("wfp3", "cdba"), ("unicep", "cdba")],
)
def test_heuristics_order_a_queue_by_their_formula(name, order):
    rows = (1, 8, 1, 9000), (10, 8, 1, 900), (100, 5, 1, 90), (900, 8, 1, 80)
    found = starts(log((0, 8, 1000, 1000), *rows), 8, "none", name)[1:]
    assert "".join(letter for _, letter in sorted(zip(found, "abcd", strict=True))) == order


def test_rejected_pick_waits_for_the_next_event_or_ten_minutes():
    class Shy(Policy):
        asked_s = ()

        def pick(self, view):
            self.asked_s += (view.now_s,)
            return view.choices[0] if len(self.asked_s) > 2 else None

    shy = Shy()
    assert starts(log((0, 1, 5, 5), (100, 1, 5, 5)), 2, by=shy) == [700, 700]
    assert shy.asked_s == (0, 100, 700, 700)


def test_policy_that_never_picks_is_stopped(monkeypatch):
    monkeypatch.setattr("wfxform.sim.job_queue.state._MOST_WAKES", 10)

    class Idle(Policy):
        def pick(self, view):
            return None

    with pytest.raises(RuntimeError, match="picking no job"):
        starts(log((0, 1, 5, 5)), 1, by=Idle())


def test_measures_follow_their_definitions():
    jobs = log((10, 2, 100, 100, {"user": "a"}), (10, 1, 5, 5, {"user": "b"}))
    found = measure("fcfs", played(jobs, 2), 2)
    assert (found.mean_bsld, found.p99_bsld) == ((1 + 10.5) / 2, 10.5)
    assert (found.mean_wait_s, found.max_wait_s, found.makespan_s) == (50, 100, 105)
    assert found.utilisation == 205 / 210
    assert found.fairness == pytest.approx(11.5**2 / (2 * (1 + 10.5**2)))


CPU, GPU = NodeType(2, 4, 2, 8 * GIB), NodeType(1, 4, 2, 8 * GIB, 2, frozenset({"gpu"}))


@pytest.mark.parametrize(
    ("needs", "procs", "grain", "at_once"),
    [
        ({}, 1, "processor", 12),
        ({}, 1, "socket", 6),
        ({}, 1, "node", 3),
        ({"gpus": 1}, 1, "processor", 2),
        ({"memory_bytes": 5 * GIB}, 1, "processor", 3),
        ({}, 3, "processor", 4),
        ({"nodes": 1}, 3, "processor", 3),
        ({"queue": "gpu"}, 1, "processor", 4),
    ],
)
def test_nodes_hold_as_many_jobs_as_their_scarcest_resource_allows(needs, procs, grain, at_once):
    jobs = log(*[(0, procs, 10, 10, needs)] * 13)
    assert starts(jobs, nodes(CPU, GPU, grain=grain)).count(0) == at_once


def test_long_job_passes_one_that_waits_for_a_gpu_but_not_on_its_node():
    gpus, on_gpu = {"gpus": 2}, {"queue": "gpu"}
    jobs = log(
        (0, 2, 100, 100, gpus), (1, 4, 9, 9, gpus), (2, 2, 500, 500, on_gpu), (3, 8, 500, 500)
    )
    assert starts(jobs, nodes(CPU, GPU)) == [0, 100, 109, 3]


def test_heavy_jobs_share_the_filesystem_and_a_light_one_does_not_notice():
    rows = (0, 1, 100, 100, {"io": 90}), (0, 1, 200, 200, {"io": 90}), (0, 1, 999, 999, {"io": 10})
    runs = played(log(*rows), Site(3, filesystem_mb_per_s=100))
    assert [run.end_s for run in runs] == [200, 300, 999]
    assert [run.io_mb_per_s for run in runs] == [45, 60, 10]


def test_network_slows_only_jobs_that_span_nodes():
    site = nodes(NodeType(5, 2), network_mb_per_s=100)
    jobs = log(*[(0, procs, 10, 10, {"network": 100}) for procs in (4, 4, 2)])
    assert [run.end_s for run in played(jobs, site)] == [20, 20, 10]


@pytest.mark.parametrize("backfill", BACKFILLS)
def test_io_aware_policy_runs_declared_heavy_jobs_in_turn(backfill):
    heavy = {"io": 100, "io_mb_per_s": 100}
    jobs = log((0, 1, 100, 100, heavy), (0, 1, 100, 100, heavy), (0, 1, 200, 200, {"user": "b"}))
    site = Site(2, filesystem_mb_per_s=100)
    assert [run.end_s for run in played(jobs, site, backfill)] == [200, 200, 400]
    aware = played(jobs, site, backfill, IoAware(Policy(), 100))
    assert [run.end_s for run in aware] == [100, 200, 200]


@pytest.mark.parametrize(("traits", "second_s"), [((), 1000), (("module x", "scan"), 1100)])
def test_io_aware_policy_learns_from_other_users_only_by_their_scripts(traits, second_s):
    rows = [
        (at_s, 1, 100, 100, {"io": 100, "user": user, "traits": traits})
        for at_s, user in ((0, "a"), (1000, "a"), (1000, "b"), (5000, "a"), (5000, "a"))
    ]
    found = starts(log(*rows), Site(2, filesystem_mb_per_s=100), by=IoAware(Policy(), 100))
    assert found == [0, 1000, second_s, 5000, 5100]


@pytest.mark.parametrize("backfill", BACKFILLS)
def test_io_aware_policy_starves_no_job(backfill):
    heavy = {"io": 100, "io_mb_per_s": 100}
    jobs = log((0, 1, 1e6, 1e6, heavy), (0, 1, 1, 1, heavy))
    site = Site(2, filesystem_mb_per_s=100)
    assert starts(jobs, site, backfill, IoAware(Policy(), 100))[1] == HOLD_S
